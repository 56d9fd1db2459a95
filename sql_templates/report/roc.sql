{# (place, area, false positive rates, true positive rates) for each class against the rest.
   A curve's two rates add up to 2 at its end; one point stands for each of `steps` on the way. #}
{% from "scoring/outputs.sql" import all_probabilities %}

{% macro curves(chain, classes, places, steps) %}
{{ chain.ctes }},
nb__thresholds AS (
    SELECT
        place, coalesce(probabilities[place], 0) AS p,
        count(*) FILTER (place = truth) AS positives,
        count(*) - positives AS negatives
    FROM (
        SELECT
            list_position({{ classes.stored }}, nb__actual) AS truth,
            {{ all_probabilities() }} AS probabilities,
            unnest({{ places | integers }}) AS place
        FROM {{ chain.last }} AS r
        WHERE nb__actual IS NOT NULL
    )
    GROUP BY place, p
),
nb__rates AS (
    SELECT
        place,
        negatives / sum(negatives) OVER whole AS run,
        positives / sum(positives) OVER whole AS rise,
        sum(negatives) OVER so_far / sum(negatives) OVER whole AS fpr,
        sum(positives) OVER so_far / sum(positives) OVER whole AS tpr
    FROM nb__thresholds
    WINDOW whole AS (PARTITION BY place), so_far AS (PARTITION BY place ORDER BY p DESC ROWS UNBOUNDED PRECEDING)
    QUALIFY sum(positives) OVER whole > 0 AND sum(negatives) OVER whole > 0
),
nb__points AS (
    SELECT place, sum(run * (tpr - rise / 2)) AS area, max(fpr) AS x, max(tpr) AS y
    FROM nb__rates
    GROUP BY place, ceil((fpr + tpr) / 2 * {{ steps }})
)
SELECT place, sum(area), list_prepend(0, list(x ORDER BY x ASC)), list_prepend(0, list(y ORDER BY y ASC))
FROM nb__points
GROUP BY place
ORDER BY list_position({{ places | integers }}, place) ASC
{% endmacro %}
