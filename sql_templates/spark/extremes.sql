{% macro usable(column) %}
{% if column.family in ("float", "time") %}
CASE WHEN isfinite({{ column.name | name }}{% if column.family == "float" %}::DOUBLE{% endif %}) THEN {{ column.name | name }} END
{% else %}
{{ column.name | name }}
{% endif %}
{% endmacro %}

{# Three rows of text: each column's least and greatest usable value, and then NULL if it has a
   gap, or else the least again. #}
{% macro extremes(relation, columns) %}
SELECT
{% for column in columns %}
    unnest([
        min({{ usable(column) }})::VARCHAR,
        max({{ usable(column) }})::VARCHAR,
        CASE WHEN count({{ usable(column) }}) = count(*) THEN min({{ usable(column) }})::VARCHAR END
    ]) AS c{{ loop.index0 }},
{% endfor %}
FROM {{ relation }}
{% endmacro %}
