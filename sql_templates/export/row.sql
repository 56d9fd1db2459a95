{# Reading one row of `source`, in SQL that PostgreSQL and SQLite run alike. #}

{% macro cell(column) %} source.{{ column | name }} {% endmacro %}
{% macro working(name) %} r.{{ name }} {% endmacro %}
{% macro not_negative(x, failure, count) %} CASE WHEN {{ x }} < 0 THEN {{ failure }} ELSE {{ count }} END {% endmacro %}

{% macro entries(entries, counted) %}
SELECT value, {{ counted }} AS amount FROM ({{ entries }}) AS entries WHERE amount <> 0
{% endmacro %}

{# Only a cell that matches no level exactly is respelt. #}
{% macro find(text, few, gap, ways, unknown, table, list) %}
coalesce(
{% if few %}
    CASE {{ text }}{% for level, index in few.items() %} WHEN {{ level }} THEN {{ index }}{% endfor %} END,
{% endif %}
    CASE WHEN {{ text }} IS NULL THEN {{ gap or unknown }} END,
{% for spelling, is_plain, _ in ways %}
    (SELECT position FROM {{ table }} WHERE list = {{ list }} AND is_plain = {{ is_plain }} AND spelling = {{ spelling }} LIMIT 1),
{% endfor %}
    {{ unknown }})
{% endmacro %}
