{# Two models' results on the same rows. #}
{% from "scoring/judged.sql" import log_loss %}

{% macro losses(judged) %}
{{ judged }}
SELECT key, actual::VARCHAR COLLATE C AS label, weight, coalesce(decided = truth, false)::DOUBLE AS accuracy, {{ log_loss() }} AS log_loss
FROM nb__judged
{% endmacro %}

{# Were the models equally good, each row's difference d would be as likely to have the other sign,
   and z = sum(d) / sqrt(sum(d * d)) would be a standard normal. For accuracy, that is McNemar's
   test. Rounding keeps two orders of one sum from seeming to differ. The rivals share the 5% level. #}
{% macro paired(first, other, rivals) %}
SELECT
    metric, first, other, difference, {{ two_sided(sql("z")) }} AS p_value,
    CASE WHEN p_value >= 0.05 / {{ rivals }} THEN 'within chance' WHEN (difference > 0) = (metric = 'accuracy') THEN 'better' ELSE 'worse' END AS verdict
FROM (
    SELECT
        metric, sum(weight * first) / sum(weight) AS first, sum(weight * other) / sum(weight) AS other,
        sum(weight * d) / sum(weight) AS difference,
        coalesce(sum(weight * d) / nullif(sqrt(sum(weight * d * d)), 0), 0) AS z
    FROM (
        SELECT *, round(other - first, 10) AS d
        FROM (
            SELECT
                unnest(['accuracy', 'log_loss']) AS metric,
                unnest([a.accuracy, a.log_loss]) AS first,
                unnest([b.accuracy, b.log_loss]) AS other,
                CASE WHEN a.weight = b.weight AND a.label = b.label THEN a.weight::DOUBLE ELSE error('nbsql: The source gives other rows each time it is read. Store them in a table first.') END AS weight
            FROM {{ first }} AS a FULL JOIN {{ other }} AS b USING (key)
        )
    )
    GROUP BY metric
)
ORDER BY metric COLLATE C ASC
{% endmacro %}

{# DuckDB has no erfc. Craig's formula: P(|Z| > z) is the mean of exp(-z^2 / (2 sin^2 t)) over a quarter turn. #}
{% macro two_sided(z) %}
list_avg(list_transform(range(4000), lambda nb__i: exp({{ z }} * {{ z }} / (-2 * sin((nb__i + 0.5) * pi() / 8000) ** 2))))
{% endmacro %}
