{# What the report reads from the rows that it is given. #}
{% from "scoring/curve.sql" import points %}

{% macro sizes(rows, label) %} SELECT count(*), count({{ label }}) FROM {{ rows }} {% endmacro %}

{# For each class, the fields of `Curve`. Its two rates add up to 2 at its end, and one point
   stands for each of `steps` on the way. #}
{% macro curves(judged, indexes, steps) %}
{{ judged }},
{{ points(indexes) }},
nb__thinned AS (
    SELECT
        class_index, sum(negatives * (2 * caught - positives)) / 2 / any_value(all_positives * all_negatives) AS area,
        sum(positives * precision) / any_value(all_positives) AS average_precision,
        max({'flagged': flagged / (all_positives + all_negatives), 'x': false_positive_rate, 'y': recall, 'precision': precision}) AS point
    FROM nb__points
    WHERE all_positives > 0 AND all_negatives > 0
    GROUP BY class_index, ceil((false_positive_rate + recall) / 2 * {{ steps }})
)
SELECT
    class_index, sum(area), sum(average_precision),
{% for field in ("x", "y", "precision", "flagged") %}
    list(point.{{ field | name }} ORDER BY point.flagged ASC),
{% endfor %}
FROM nb__thinned
GROUP BY class_index
ORDER BY list_position({{ indexes | integers }}, class_index) ASC
{% endmacro %}

{# Whether two sets of statistics differ only by rounding. #}
{% macro are_equal(one, other) %}
SELECT bool_and(abs(difference) <= 1e-9 * size)
FROM (
    SELECT sum(sign * x) AS difference, sum(abs(x)) AS size
    FROM (
{% for statistics in (one, other) %}
        SELECT {{ loop.cycle(1, -1) }} AS sign, * FROM (
            SELECT 1 AS part, NULL AS feature, NULL AS value, class, n AS x FROM {{ statistics.classes }}
            UNION ALL SELECT 2, feature, value, class, n FROM {{ statistics.counts }}
            UNION ALL SELECT 3, feature, NULL, class, m2 + n * mean * mean FROM {{ statistics.moments }}
        ) {{ sep(loop, "UNION ALL") }}
{% endfor %}
    )
    GROUP BY part, feature COLLATE C, value COLLATE C, class
)
{% endmacro %}
