{# One row of values through the scorer. #}
{% from "scoring/outputs.sql" import all_probabilities, decided_index, probability %}

{% macro one_row(cells) %}
(SELECT {% for name, cell in cells.items() %}{{ cell }} AS {{ name | name }}{{ sep(loop, ", ") }}{% else %}1 AS nb__nothing{% endfor %})
{% endmacro %}

{% macro answer(chain, classes, decision) %}
{{ chain.ctes }}
SELECT {{ decided_index(decision) }}, {{ probability(classes, decision) }}, {{ all_probabilities() }}
FROM {{ chain.last }} AS r
{% endmacro %}

{# Each call scans the copy, which is three times as quick with a value's row as one string. #}
{% macro copy(table, rows) %}
CREATE TEMP TABLE {{ table }} AS 
SELECT hash(feature, key) AS id, json_object('feature', feature, 'key', key, 'idf', idf, 'base', base, 'classes', classes, 'log_ps', log_ps, 'column', NULL) AS packed
FROM ({{ rows }});
SET enable_progress_bar = false
{% endmacro %}

{# A join with up to this many terms looks each up in the index. #}
{% macro index(table) %}
CREATE INDEX nb__by_id ON {{ table }} (id);
SET dynamic_or_filter_threshold = 2000
{% endmacro %}

{# DuckDB plans an optimised query over a table again for every call. #}
{% macro keep_plans() %} PRAGMA disable_optimizer {% endmacro %}

{% macro prepare(number, query) %}
PREPARE score{{ number }} AS
{{ query }}
{% endmacro %}

{% macro execute(number, cells) %} EXECUTE score{{ number }}{% if cells %}({{ cells | join }}){% endif %} {% endmacro %}

{# An untyped NULL would make DuckDB plan a prepared query again. #}
{% macro typed(cell, type) %} {{ cell }}::{{ type }} {% endmacro %}

{# Python's values, as DuckDB spells them. #}
{% macro spelt(constant, type) %} {% if type %}try_cast({{ constant }} AS {{ type }}){% else %}({{ constant }}){% endif %}::VARCHAR {% endmacro %}
{% macro zoned(utc) %} ({{ utc | value }}::TIMESTAMP || '+00') {% endmacro %}
{% macro map(entries) %} MAP([{{ entries | join }}]::VARCHAR[], [{{ entries.values() | join }}]::VARCHAR[]) {% endmacro %}

{% macro equal_interval(text, levels) %}
CASE WHEN list_contains({{ levels | texts }}, {{ text }}) THEN {{ text }}
    ELSE coalesce(({{ levels | texts }})[list_position(try_cast({{ levels | texts }} AS INTERVAL[]), {{ text }}::INTERVAL)], {{ text }}) END
{% endmacro %}
