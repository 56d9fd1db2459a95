{# The table that nb_fit made, as a stored model's plan and statistics. #}

{% macro columns(table) %}
SELECT feature, kind, type, value, edges, alpha FROM {{ table }} WHERE type IS NOT NULL ORDER BY position ASC
{% endmacro %}

{# `bins` has the names that a stored model gives each feature's bins. #}
{% macro statistics(table, kinds, bins) %}
(
    SELECT * REPLACE (CASE WHEN bin IS NULL THEN value ELSE names[bin] END AS value), m2 AS peak_m2
    FROM {{ table }}
    LEFT JOIN (SELECT unnest({{ bins | texts }}) COLLATE C AS binned, unnest({{ bins.values() | text_lists }}) AS names) ON binned = feature COLLATE C
    WHERE type IS NULL AND n IS DISTINCT FROM 0 AND kind IN ({{ kinds | map("value") | join }})
)
{% endmacro %}

{% macro rows(classes) %} SELECT round(sum(n))::BIGINT FROM {{ classes }} {% endmacro %}
