{# What several kinds need in SQL that PostgreSQL and SQLite run alike. #}

{% macro bounded(x, tiny, huge) %}
CASE WHEN abs({{ x }}) < {{ tiny }} THEN 0 WHEN abs({{ x }}) > {{ huge }} THEN sign({{ x }}) * {{ huge }} ELSE {{ x }} END
{% endmacro %}

{% macro times(amount, log_p) %} coalesce({{ amount }} * {{ log_p }}, 0) {% endmacro %}

{% macro if_there(x, addend) %} CASE WHEN {{ x }} IS NULL THEN 0 ELSE {{ addend }} END {% endmacro %}

{# On one line, unless another is nested in it. #}
{% macro first_of(arms, otherwise) %}
{% if arms | map(attribute="1") | reject("integer") | list %}
CASE
{% for test, result in arms %}
  WHEN {{ test }} THEN {{ result if result is integer else result | indent(2) }}
{% endfor %}
  ELSE {{ otherwise }} END
{% else %}
CASE{% for test, result in arms %} WHEN {{ test }} THEN {{ result }}{% endfor %} ELSE {{ otherwise }} END
{% endif %}
{% endmacro %}

{% macro is_missing(x) %} {{ x }} IS NULL {% endmacro %}
{% macro below(x, edge, or_at) %} {{ x }} {% if or_at %}<={% else %}<{% endif %} {{ edge }} {% endmacro %}
{% macro above(x, edge) %} {{ x }} > {{ edge }} {% endmacro %}
