{# Statistics with the types that counting gives them. What is no number or no label is NULL. #}

{% macro typed(relation, columns, label_type) %}
(
    SELECT
{% for column in columns %}
{% set type = label_type if column == "class" else sql("VARCHAR") if column in ("feature", "value") else sql("DOUBLE") %}
        try_cast({{ column | name }} AS {{ type }}){% if type == "VARCHAR" %} COLLATE C{% endif %} AS {{ column | name }}{{ sep(loop) }}
{% endfor %}
    FROM {{ relation }}
)
{% endmacro %}

{% macro empty(columns) %}
(SELECT {% for column in columns %}NULL AS {{ column | name }}, {% endfor %}LIMIT 0)
{% endmacro %}
