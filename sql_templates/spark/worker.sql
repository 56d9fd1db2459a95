{# Setting up an executor's own database. #}

{% macro time_zone() %} SELECT current_setting('TimeZone') {% endmacro %}

{% macro configure(time_zone) %}
SET TimeZone = {{ time_zone | value }};
SET enable_progress_bar = false
{% endmacro %}

{% macro everything(relation) %} SELECT * FROM {{ relation }} {% endmacro %}
{% macro load(table, rows) %} CREATE TABLE {{ table }} AS FROM {{ rows }} {% endmacro %}

{# The columns of a prediction query that Spark does not have already. #}
{% macro outputs(query, inputs) %}
SELECT * EXCLUDE ({{ inputs | map("name") | join }}) FROM (
{{ query }}
)
{% endmacro %}
