{# Rows that lack a label get their prediction as one. The others keep theirs, and get no outputs. #}
{% macro filled_in(query, label, target, outputs) %}
SELECT * REPLACE (
{% for output in outputs %}
    CASE WHEN ({{ label }}) IS NULL THEN {{ output | name }} END AS {{ output | name }},
{% endfor %}
    CASE WHEN ({{ label }}) IS NULL THEN {{ outputs[0] | name }}{% if target.family == "text" %}::VARCHAR{% endif %} ELSE {{ target.name | name }} END AS {{ target.name | name }}
)
FROM (
{{ query }}
)
{% endmacro %}

{% macro unlabelled(rows, label) %} (FROM {{ rows }} WHERE ({{ label }}) IS NULL) {% endmacro %}

{% macro any_row(rows) %} SELECT true FROM {{ rows }} LIMIT 1 {% endmacro %}
