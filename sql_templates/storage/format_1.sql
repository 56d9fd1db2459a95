{% from "data/casts.sql" import as_text %}

{% macro in_utc(counts, features) %}
(
    SELECT
        feature, CASE WHEN list_contains({{ features | texts }}, feature) THEN coalesce({{ as_text(sql("try_cast(value AS TIMESTAMPTZ)")) }}, value) ELSE value END AS value,
        class, sum(n) AS n
    FROM {{ counts }}
    GROUP BY ALL
)
{% endmacro %}
