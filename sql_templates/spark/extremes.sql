{% macro usable(column) %}
{% if column.family in ("float", "time") %}
CASE WHEN isfinite({{ column.name | name }}{% if column.family == "float" %}::DOUBLE{% endif %}) THEN {{ column.name | name }} END
{% else %}
{{ column.name | name }}
{% endif %}
{% endmacro %}

{# Two rows: each column's least and greatest usable value, as text. #}
{% macro extremes(relation, columns) %}
SELECT
{% for column in columns %}
    unnest([min({{ usable(column) }})::VARCHAR, max({{ usable(column) }})::VARCHAR]) AS c{{ loop.index0 }},
{% endfor %}
FROM {{ relation }}
{% endmacro %}
