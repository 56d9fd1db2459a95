{# Setting up an executor's own database. #}

{% macro load(table, rows) %} CREATE TABLE {{ table }} AS FROM {{ rows }} {% endmacro %}

{# The columns of a prediction query that Spark does not have already. #}
{% macro outputs(query, inputs) %}
SELECT * EXCLUDE ({{ inputs | map("name") | join }}) FROM (
{{ query }}
)
{% endmacro %}
