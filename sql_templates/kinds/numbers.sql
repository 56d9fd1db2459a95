{# A number that may be missing, as terms that are zero where it is. #}

{% macro or_zero(x) %} coalesce({{ x }}, 0) {% endmacro %}
{% macro present(x) %} ({{ x }} IS NOT NULL)::DOUBLE {% endmacro %}
{% macro positive(x) %} coalesce({{ x }} > 0, false)::DOUBLE {% endmacro %}
{% macro zero(x) %} coalesce({{ x }} = 0, false)::DOUBLE {% endmacro %}
