{# Statistics as one table that Spark can shuffle:
   (part, feature, value, class, n, mean, m2, mean_rest, peak_m2). Labels travel as text. #}

{% macro packed(statistics) %}
SELECT part, feature, value, class::VARCHAR AS class, n::DOUBLE AS n, mean, m2, mean_rest, peak_m2
FROM (
    SELECT 'classes' AS part, * FROM {{ statistics.classes }}
    UNION ALL BY NAME
    SELECT 'counts' AS part, * FROM {{ statistics.counts }}
    UNION ALL BY NAME
    SELECT 'moments' AS part, * FROM {{ statistics.moments }}
)
{% endmacro %}

{% macro classes(packed, type) %}
(SELECT class::{{ type }} AS class, n FROM {{ packed }} WHERE part = 'classes')
{% endmacro %}

{% macro counts(packed, type) %}
(SELECT feature, value, class::{{ type }} AS class, n FROM {{ packed }} WHERE part = 'counts')
{% endmacro %}

{% macro moments(packed, type) %}
(
    SELECT feature, class::{{ type }} AS class, n, mean, m2, mean_rest, peak_m2
    FROM {{ packed }} WHERE part = 'moments'
)
{% endmacro %}

{# Totals, such as the number of rows, ride along as counts of no feature. #}
{% macro with_totals(counts, totals) %}
(
    FROM {{ counts }}
    UNION ALL BY NAME
    SELECT unnest({{ totals.keys() | texts }}) AS value, unnest({{ totals.values() | list | doubles }}) AS n
)
{% endmacro %}

{% macro totals(counts) %} SELECT value, n FROM {{ counts }} WHERE feature IS NULL {% endmacro %}
{% macro without_totals(counts) %} (FROM {{ counts }} WHERE feature IS NOT NULL) {% endmacro %}
