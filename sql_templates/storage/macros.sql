{# The stored macros. Their bodies come from scoring/. #}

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
