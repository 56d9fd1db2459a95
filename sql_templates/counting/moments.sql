{# Rows become (feature, class, n, mean, m2, mean_rest, peak_m2). #}

{% macro empty(classes) %}
SELECT '' COLLATE C AS feature, class, n, n AS mean, n AS m2, n AS mean_rest, n AS peak_m2
FROM {{ classes }} LIMIT 0
{% endmacro %}

{# DuckDB has no weighted variance, so weighted rows leave m2 to the second pass. #}
{% macro first_pass(rows, asked, weighted) %}
WITH by_class AS (
    SELECT
        nb__class AS class,
{% if weighted %}
        [{% for feature, t in asked %}sum(CASE WHEN {{ t.number }} IS NOT NULL THEN nb__weight END), {% endfor %}] AS ns,
        [{% for feature, t in asked %}sum(nb__weight * {{ t.number }}), {% endfor %}] AS sums,
        []::DOUBLE[] AS variances
{% else %}
        [{% for feature, t in asked %}count({{ t.number }}), {% endfor %}] AS ns,
        [{% for feature, t in asked %}sum({{ t.number }}), {% endfor %}] AS sums,
        [{% for feature, t in asked %}var_pop({{ t.number }}), {% endfor %}] AS variances
{% endif %}
    FROM {{ rows }} AS r
    GROUP BY nb__class
)
SELECT feature, class, n, total::DOUBLE / n, n * variance, 0, n * variance
FROM (
    SELECT
        unnest({{ asked | map(attribute="0.name") | texts }}) AS feature, class,
        unnest(ns) AS n, unnest(sums) AS total, unnest(variances) AS variance
    FROM by_class
)
WHERE n > 0
{% endmacro %}

{# One pass loses a digit for each factor of ten by which the mean exceeds the spread. #}
{% macro inexact(table) %}
SELECT DISTINCT feature FROM {{ table }} WHERE m2 IS NULL OR (n > 1 AND mean * mean > 1e6 * m2 / n)
{% endmacro %}

{% macro second_pass(rows, asked, table) %}
WITH means AS (
    SELECT
        class,
{% for feature, t in asked %}
        any_value(mean) FILTER (feature = {{ feature.name | value }}) AS mean{{ loop.index }},
{% endfor %}
    FROM {{ table }}
    GROUP BY class
),
deviations AS (
    SELECT class, nb__weight AS weight, {% for feature, t in asked %}{{ t.number }} - mean{{ loop.index }} AS d{{ loop.index }}, {% endfor %}

    FROM {{ rows }} AS r JOIN means ON nb__class = class
),
by_class AS (
    SELECT
        class,
        [{% for _ in asked %}sum(weight * d{{ loop.index }}), {% endfor %}] AS sums,
        [{% for _ in asked %}sum(weight * d{{ loop.index }} * d{{ loop.index }}), {% endfor %}] AS squares
    FROM deviations
    GROUP BY class
),
exact AS (
    SELECT
        unnest({{ asked | map(attribute="0.name") | texts }}) AS feature, class,
        unnest(sums) AS total, unnest(squares) AS square
    FROM by_class
)
UPDATE {{ table }} AS rough SET
    mean = mean + total / n,
    mean_rest = total / n - ((mean + total / n) - mean),
    m2 = CASE WHEN square - total * total / n > 1e-12 * square THEN square - total * total / n ELSE 0 END,
    peak_m2 = greatest(square - total * total / n, 0)
FROM exact
WHERE exact.feature = rough.feature AND exact.class = rough.class
{% endmacro %}
