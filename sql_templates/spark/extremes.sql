{% from "planning/profile.sql" import usable %}

{# Two rows: each column's least and greatest usable value, as text. #}
{% macro extremes(relation, columns) %}
SELECT
{% for column in columns %}
    unnest([min({{ usable(column) }})::VARCHAR, max({{ usable(column) }})::VARCHAR]) AS c{{ loop.index0 }},
{% endfor %}
FROM {{ relation }}
{% endmacro %}
