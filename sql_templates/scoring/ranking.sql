{# How well each class's probability ranks its own rows above the rest. #}
{% from "scoring/decision.sql" import index_of %}

{% macro positive_index(classes, positive, default) %}
{% if positive %}CASE WHEN {{ positive }} IS NULL THEN {{ default }} ELSE {{ index_of(classes, positive, "positive") }} END{% else %}{{ default }}{% endif %}
{% endmacro %}

{# CTEs from `nb__judged` and `nb__overall` to `nb__ranking`. The ROC area is the chance that a
   member of the class outranks another row, where a tie counts half. Average precision is the mean
   over members of the precision at their probability. Both need only the members' ranks, so equal
   probabilities are not grouped first: that, with the running sum after it, is three times slower. #}
{% macro areas(count, last, positive, weighted) %}
{% set at_or_above = sql("sum(weight::DOUBLE) OVER so_far" if weighted else "count(*) OVER so_far") %}
{% set so_far = sql("so_far AS (PARTITION BY class_index ORDER BY p DESC)") %}
nb__members AS (
    SELECT
        class_index, p, weight, {{ at_or_above }} AS flagged,
        {% if weighted %}flagged - sum(weight::DOUBLE) OVER (so_far RANGE CURRENT ROW){% else %}rank() OVER so_far - 1{% endif %} AS above
    FROM (
        SELECT class_index, coalesce(probabilities[class_index], 0) AS p, class_index = truth AS is_member, weight
        FROM nb__judged, (
            SELECT unnest(CASE WHEN {{ count }} = 2 THEN list_distinct([{{ last }}, {{ positive }}]) ELSE range(1, {{ count }} + 1) END)::SMALLINT AS class_index
        )
    )
    WINDOW {{ so_far }}
    QUALIFY is_member
),
nb__areas AS (
    SELECT
        class_index, sum(weight)::DOUBLE AS members,
        sum(weight * (flagged + above)::DOUBLE) / 2 - members * members / 2 AS outranked,
        sum(weight * caught::DOUBLE / flagged) / members AS average_precision
    FROM (SELECT *, {{ at_or_above }} AS caught FROM nb__members WINDOW {{ so_far }})
    GROUP BY class_index
),
nb__ranking AS (
    SELECT
        avg(1 - outranked / nullif(members * (total - members), 0)) FILTER (labels > 1 AND ({{ count }} <> 2 OR class_index = {{ last }})) AS roc_auc,
        avg(average_precision) FILTER (class_index = coalesce({{ positive }}, class_index)) AS average_precision
    FROM nb__areas, nb__overall
)
{% endmacro %}
