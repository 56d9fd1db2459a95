{# The stored macros. Their bodies come from scoring/. #}
{% from "scoring/steps.sql" import deferred %}
{% from "storage/drift_macro.sql" import own_tables %}

{% macro table_macro(name, purpose, options, body) %}
{{ purpose | comment }}
CREATE MACRO {{ name }}(nb__source{{ optional(options) }}) AS TABLE
{{ body }}
{% endmacro %}

{% macro scalar_macro(name, purpose, required, options, body) %}
{{ purpose | comment }}
CREATE MACRO {{ name }}({{ required | join }}{{ optional(options) }}) AS
{{ body }}
{% endmacro %}

{% macro importance(schema, tables, query) %}
-- The input columns, by how much the model uses each
CREATE MACRO {{ schema.member("importance") }}(detail := NULL, database := NULL) AS TABLE
WITH {{ own_tables(schema.name, tables) }},
nb__detail AS (SELECT {{ is_set("detail") }})
{{ deferred(query, sql("database")) }}
{% endmacro %}

{% macro detail() %} (FROM nb__detail) {% endmacro %}

{% macro optional(options) %}{% for option in options %}, {{ option | name }} := NULL{% endfor %}{% endmacro %}

{% macro source() %} query_table(nb__source) {% endmacro %}
{% macro k_or_all(classes) %} coalesce(k, {{ classes }}) {% endmacro %}
{% macro is_set(option) %} coalesce({{ option | name }}, false) {% endmacro %}

{% macro one_row(record, columns) %}
(SELECT {% for column in columns %}{{ record }}[{{ column.name | value }}] AS {{ column.name | name }}, {% else %}1{% endfor %})
{% endmacro %}

{% macro subquery(chain, result) %}
({{ chain.ctes }}
SELECT {{ result }} FROM {{ chain.last }} AS r)
{% endmacro %}
