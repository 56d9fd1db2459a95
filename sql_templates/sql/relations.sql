{# Questions that any relation can be asked. #}

{% macro everything(relation) %} FROM {{ relation }} {% endmacro %}
{% macro count(relation) %} SELECT count(*) FROM {{ relation }} {% endmacro %}
