{# Questions about columns. #}
{% from "kinds/text.sql" import unspaced %}

{# (index, cell): the columns' values as hashes, NULL where missing. Unpivoted, because DuckDB
   takes seconds to plan thousands of aggregates. #}
{% macro hashed_cells(relation, columns) %}
(
    SELECT index, CASE WHEN cell NOT IN (hash(NULL), hash('nan'::DOUBLE), hash('inf'::DOUBLE), hash('-inf'::DOUBLE)) THEN cell END AS cell
    FROM (
        SELECT
            unnest(range({{ columns | length }})) AS index,
            unnest([{% for column in columns %}hash(r.{{ column.name | name }}{% if column.family == "float" %}::DOUBLE{% endif %}), {% endfor %}]) AS cell
        FROM {{ relation }} AS r
    )
)
{% endmacro %}

{# (index, whether it is constant, whether it has missing values) for each column that has a value. #}
{% macro constancy(relation, columns, first) %}
{% set rows %}(FROM {{ relation }}{% if first %} LIMIT {{ first }}{% endif %}){% endset %}
SELECT index, min(cell) = max(cell), count(cell) < count(*)
FROM {{ hashed_cells(rows, columns) }}
GROUP BY index
HAVING count(cell) > 0
{% endmacro %}

{% macro first_rows(relation, columns) %}
SELECT {{ columns | map(attribute="name") | map("name") | join }} FROM {{ relation }} LIMIT 100
{% endmacro %}

{% macro constant_moments(moments, classes) %}
SELECT feature, max(m2) = 0 AND min(mean) = max(mean), sum(n) < (SELECT sum(n) FROM {{ classes }}) * (1 - 1e-12)
FROM {{ moments }}
GROUP BY feature
{% endmacro %}

{% macro without_features(table, features) %}
(FROM {{ table }} WHERE feature NOT IN (SELECT unnest({{ features | texts }})))
{% endmacro %}

{# Two unspaced characters make a word. #}
{% macro word_count() %}
CASE
    WHEN strlen(cell) = length(cell) THEN len(regexp_extract_all(cell, '[A-Za-z]\S*'))
    ELSE greatest(len(regexp_extract_all(cell, '[^\x00-@\[-`{-\xBF]\S*')), len(regexp_extract_all(cell, '{{ unspaced() }}')) / 2)
END
{% endmacro %}

{% macro is_plain_number() %} regexp_full_match(cell, ' *-?(0|[1-9]\d{0,8})(\.\d+)? *') {% endmacro %}

{# (column, values, distinct values, words per value, plain numbers) #}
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
    sum(n * {{ word_count() | indent }}) / sum(n),
    coalesce(sum(n) FILTER ({{ is_plain_number() }}), 0)
FROM cells
GROUP BY name
{% endmacro %}

{% macro distinct_shares(relation, columns) %}
SELECT {% for column in columns %}count(DISTINCT {{ column.name | name }}) / greatest(count({{ column.name | name }}), 1), {% endfor %}

FROM {{ relation }}
{% endmacro %}

{% macro all_numbers(relation, columns) %}
SELECT {% for column in columns %}bool_and(try_cast({{ column.name | name }} AS DOUBLE) IS NOT NULL OR trim({{ column.name | name }}) = '') FILTER ({{ column.name | name }} IS NOT NULL), {% endfor %}

FROM {{ relation }}
{% endmacro %}
