{# What flagging a class from each threshold up would do. #}

{# CTEs from `nb__judged` to `nb__points`: a line for each class of `indexes` and each probability
   `p` of it. Rows that no class can explain are never flagged; they come last, under NULL. #}
{% macro points(indexes) %}
nb__levels AS (
    SELECT
        class_index, probabilities[class_index] AS p, sum(weight::DOUBLE) AS n,
        sum(CASE WHEN truth = class_index THEN weight ELSE 0e0 END) AS positives,
        sum(CASE WHEN truth = class_index OR actual IS NULL THEN 0e0 ELSE weight END) AS negatives
    FROM nb__judged, (SELECT unnest([{{ indexes | join }}]) AS class_index)
    GROUP BY class_index, p
),
nb__points AS (
    SELECT
        *,
        caught / nullif(caught + false_alarms, 0) AS precision,
        caught / nullif(all_positives, 0) AS recall,
        false_alarms / nullif(all_negatives, 0) AS false_positive_rate,
        precision / nullif(all_positives, 0) * (all_positives + all_negatives) AS lift
    FROM (
        SELECT *, max(caught) OVER whole AS all_positives, max(false_alarms) OVER whole AS all_negatives
        FROM (
            SELECT *, sum(n) OVER so_far AS flagged, sum(positives) OVER so_far AS caught, sum(negatives) OVER so_far AS false_alarms
            FROM nb__levels
            WINDOW so_far AS (PARTITION BY class_index ORDER BY p DESC NULLS LAST)
        )
        WINDOW whole AS (PARTITION BY class_index)
    )
)
{% endmacro %}

{% macro curve_columns(weighted=false) %}
p AS threshold, flagged{% if not weighted %}::BIGINT{% endif %} AS flagged, precision, recall, false_positive_rate, lift
{% endmacro %}

{% macro curve(judged, index, weighted) %}
{{ judged }},
{{ points([index]) }}
SELECT {{ curve_columns(weighted) }} FROM nb__points WHERE p IS NOT NULL ORDER BY p DESC
{% endmacro %}

{# CTEs that end in `nb__cutoffs`: the points that a threshold can safely reach, by any number from
   `low`, if there is one, to `high`. Sums in another order move a probability by up to
   `noise`, so a threshold must be further than that from every row. #}
{% macro cutoffs(judged, indexes) %}
{{ judged }},
{{ points(indexes) }},
nb__cutoffs AS (
    SELECT *, p * (1e-10 * (1 - p) + 1e-15) + 1e-300 AS noise, p - noise AS high, next + noise AS low
    FROM (SELECT *, lead(p) OVER (PARTITION BY class_index ORDER BY p DESC) AS next FROM nb__points WHERE p IS NOT NULL)
    WHERE low < high OR next IS NULL
)
{% endmacro %}

{% macro cutoff() %} (low, high, flagged, precision, recall, false_positive_rate, lift) {% endmacro %}

{# The cutoff that meets a goal, and the nearest to it that any comes. Sums of weights are inexact,
   so each comparison has a little slack. #}
{% macro search(judged, index, measure, wanted) %}
{{ cutoffs(judged, [index]) }}
SELECT
{% if measure == "flagged" %}
    min_by({{ cutoff() }}, p) FILTER (flagged <= {{ wanted }} * (1 + 1e-12)), min(flagged)
{% else %}
    max_by({{ cutoff() }}, {% if measure == "precision" %}(round(recall, 12), p){% else %}p{% endif %}) FILTER ({{ measure | name }} >= {{ wanted }} - 1e-12),
    max({{ measure | name }})
{% endif %}
FROM nb__cutoffs{% if measure != "flagged" %} WHERE all_positives > 0{% endif %}

{% endmacro %}

{# For each share of the rows, the first cutoff that flags as many. #}
{% macro by_share(judged, index, shares) %}
{{ cutoffs(judged, [index]) }}
SELECT DISTINCT max_by({{ cutoff() }}, p) AS cutoff
FROM (SELECT *, max(flagged) OVER () AS total FROM nb__cutoffs), unnest({{ shares | doubles }}) AS wanted(share)
WHERE flagged >= share * total * (1 - 1e-12)
GROUP BY share
ORDER BY cutoff[2] DESC
{% endmacro %}
