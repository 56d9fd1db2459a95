{# Two models' results on the same rows. #}
{% from "scoring/judged.sql" import log_loss %}

{% macro losses(judged) %}
{{ judged }}
SELECT key, actual::VARCHAR COLLATE C AS label, weight, coalesce(decided = truth, false)::DOUBLE AS accuracy, {{ log_loss() }} AS log_loss
FROM nb__judged
{% endmacro %}

{# (metric, mean difference, z). Were the models equally good, each row's difference d would be as
   likely to have the other sign, and sum(d) / sqrt(sum(d * d)) would be a standard normal. For
   accuracy, that is McNemar's test. Rounding keeps two orders of one sum from seeming to differ. #}
{% macro paired(first, other, metrics) %}
SELECT metric, sum(weight * d) / sum(weight), coalesce(sum(weight * d) / nullif(sqrt(sum(weight * d * d)), 0), 0)
FROM (
    SELECT
        unnest({{ metrics | texts }}) AS metric,
        round(unnest([{% for metric in metrics %}b.{{ metric | name }} - a.{{ metric | name }}{{ sep(loop, ", ") }}{% endfor %}]), 10) AS d,
        CASE WHEN a.weight = b.weight AND a.label = b.label THEN a.weight::DOUBLE ELSE error('nbsql: The source gives other rows each time it is read. Store them in a table first.') END AS weight
    FROM {{ first }} AS a FULL JOIN {{ other }} AS b USING (key)
)
GROUP BY metric
ORDER BY metric COLLATE C ASC
{% endmacro %}
