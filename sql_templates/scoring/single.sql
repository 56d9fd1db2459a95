{# One row of values through the scorer. #}
{% from "scoring/outputs.sql" import all_probabilities, decided_place, probability %}

{% macro parameter(number) %} ${{ number }} {% endmacro %}

{% macro typed(reading, cell) %}
{{ cell }}::{% if reading.form == "list" %}VARCHAR[]{% elif reading.form == "map" %}MAP(VARCHAR, VARCHAR){% else %}VARCHAR{% endif %}
{% endmacro %}

{% macro one_row(readings, cells) %}
(
    SELECT
{% for reading, cell in zip(readings, cells) %}
        {{ typed(reading, cell) }} AS {{ reading.column.name | name }},
{% else %}
        1 AS nothing
{% endfor %}
)
{% endmacro %}

{% macro answer(chain, classes, rules) %}
{{ chain }}
SELECT {{ decided_place(rules) }}, {{ probability(classes, rules) }}, {{ all_probabilities() }}
FROM nb__last AS r
{% endmacro %}

{% macro prepare(query) %}
PREPARE score AS
{{ query }}
{% endmacro %}

{# An untyped NULL would make DuckDB plan the query again. #}
{% macro execute(readings, cells) %}
EXECUTE score{% if cells %}({% for reading, cell in zip(readings, cells) %}{{ typed(reading, cell) }}{{ sep(loop, ", ") }}{% endfor %}){% endif %}
{% endmacro %}
