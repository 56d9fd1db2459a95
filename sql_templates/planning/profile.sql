{# Questions about columns. #}
{% from "kinds/text.sql" import unspaced %}

{% macro usable(column) %}
{% if column.family in ("float", "time") %}
CASE WHEN isfinite({{ column.name | name }}{% if column.family == "float" %}::DOUBLE{% endif %}) THEN {{ column.name | name }} END
{% else %}
{{ column.name | name }}
{% endif %}
{% endmacro %}

{% macro flatness(relation, columns, first) %}
SELECT [
{% for column in columns %}
    CASE (min({{ usable(column) }}) = max({{ usable(column) }}))::INTEGER WHEN 0 THEN NULL WHEN 1 THEN 'constant' ELSE 'empty' END,
{% endfor %}
]
FROM (FROM {{ relation }}{% if first %} LIMIT {{ first }}{% endif %})
{% endmacro %}

{# (column, values, distinct values, words per value, plain numbers). Two unspaced characters
   make a word. #}
{% macro texts(relation, columns) %}
WITH cells AS (
    SELECT name, cell, count(*) AS n
    FROM (
        SELECT
            unnest({{ columns | map(attribute="name") | texts }}) AS name,
            unnest([{% for column in columns %}left(r.{{ column.name | name }}::VARCHAR, 300), {% endfor %}]) AS cell
        FROM {{ relation }} AS r
    )
    WHERE trim(cell) <> ''
    GROUP BY ALL
)
SELECT
    name, sum(n), count(*),
    sum(n * CASE
        WHEN strlen(cell) = length(cell) THEN len(regexp_extract_all(cell, '[A-Za-z]\S*'))
        ELSE greatest(len(regexp_extract_all(cell, '[^\x00-@\[-`{-\xBF]\S*')), len(regexp_extract_all(cell, '{{ unspaced() }}')) / 2)
    END) / sum(n),
    coalesce(sum(n) FILTER (regexp_full_match(cell, ' *-?(0|[1-9]\d{0,8})(\.\d+)? *')), 0)
FROM cells
GROUP BY name
{% endmacro %}

{% macro distinct_shares(relation, columns) %}
SELECT {% for column in columns %}count(DISTINCT {{ column.name | name }}) / count({{ column.name | name }}), {% endfor %}

FROM {{ relation }}
{% endmacro %}

{% macro all_numbers(relation, columns) %}
SELECT {% for column in columns %}bool_and(try_cast({{ column.name | name }} AS DOUBLE) IS NOT NULL OR trim({{ column.name | name }}) = '') FILTER ({{ column.name | name }} IS NOT NULL), {% endfor %}

FROM {{ relation }}
{% endmacro %}
