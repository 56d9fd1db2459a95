{# (class_index, area, false positive rates, true positive rates) for each class against the rest.
   A curve's two rates add up to 2 at its end; one point stands for each of `steps` on the way. #}
{% from "scoring/outputs.sql" import all_probabilities %}

{% macro curves(chain, classes, indexes, steps) %}
{{ chain.ctes }},
nb__thresholds AS (
    SELECT
        class_index, coalesce(probabilities[class_index], 0) AS p,
        (count(*) FILTER (class_index = truth))::DOUBLE AS positives,
        count(*) - positives AS negatives
    FROM (
        SELECT
            list_position({{ classes.stored }}, nb__actual) AS truth,
            {{ all_probabilities() }} AS probabilities,
            unnest({{ indexes | integers }}) AS class_index
        FROM {{ chain.last }} AS r
        WHERE nb__actual IS NOT NULL
    )
    GROUP BY class_index, p
),
nb__rates AS (
    SELECT
        class_index,
        negatives / sum(negatives) OVER whole AS run,
        positives / sum(positives) OVER whole AS rise,
        sum(negatives) OVER so_far / sum(negatives) OVER whole AS fpr,
        sum(positives) OVER so_far / sum(positives) OVER whole AS tpr
    FROM nb__thresholds
    WINDOW whole AS (PARTITION BY class_index), so_far AS (PARTITION BY class_index ORDER BY p DESC ROWS UNBOUNDED PRECEDING)
    QUALIFY sum(positives) OVER whole > 0 AND sum(negatives) OVER whole > 0
),
nb__points AS (
    SELECT class_index, sum(run * (tpr - rise / 2)) AS area, max(fpr) AS x, max(tpr) AS y
    FROM nb__rates
    GROUP BY class_index, ceil((fpr + tpr) / 2 * {{ steps }})
)
SELECT class_index, sum(area), list_prepend(0, list(x ORDER BY x ASC)), list_prepend(0, list(y ORDER BY y ASC))
FROM nb__points
GROUP BY class_index
ORDER BY list_position({{ indexes | integers }}, class_index) ASC
{% endmacro %}
