{# Statistics as one table that Spark can shuffle:
   (part, feature, value, class, n, mean, m2, mean_rest, peak_m2). Labels travel as text. #}
{% from "data/casts.sql" import as_text %}

{% macro packed(statistics) %}
SELECT part, feature, value, {{ as_text(sql("class")) }} AS class, n::DOUBLE AS n, mean, m2, mean_rest, peak_m2
FROM (
    SELECT 'classes' AS part, * FROM {{ statistics.classes }}
    UNION ALL BY NAME
    SELECT 'counts' AS part, * FROM {{ statistics.counts }}
    UNION ALL BY NAME
    SELECT 'moments' AS part, * FROM {{ statistics.moments }}
)
{% endmacro %}

{% macro part(packed, name) %} (SELECT *, NULL AS idf FROM {{ packed }} WHERE part = {{ name | value }}) {% endmacro %}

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
