{# The stored macros. Their bodies come from scoring/. #}

{% macro source() %} query_table(nb__source) {% endmacro %}
{% macro k_or_all(classes) %} coalesce(k, {{ classes }}) {% endmacro %}

{% macro optional(parameters) %}{% for parameter in parameters %}, {{ parameter | name }} := NULL{% endfor %}{% endmacro %}

{% macro table_macro(name, parameters, body) %}
CREATE MACRO {{ name }}(nb__source{{ optional(parameters) }}) AS TABLE
{{ body }}
{% endmacro %}

{% macro scalar_macro(name, required, parameters, body) %}
CREATE MACRO {{ name }}({{ required | join }}{{ optional(parameters) }}) AS
{{ body }}
{% endmacro %}
