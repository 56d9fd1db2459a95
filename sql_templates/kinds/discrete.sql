{# Features with one value in each row: levels, bins and rules. #}
{% from "smoothing/likelihood.sql" import cells, lidstone, m_estimate %}

{% macro smooth(options, shrinkage, dense) %}
WITH {{ cells(sql("counts"), dense) }}
SELECT
    feature, value, class, is_default,
    {{ lidstone(options) if shrinkage is none else m_estimate(shrinkage) }} AS log_p
FROM cells
{% endmacro %}

{% macro position(text, values) %} list_position({{ values | texts }}, {{ text }})::BIGINT {% endmacro %}

{# An enum is DuckDB's constant hash table. #}
{% macro hashed_position(text, values) %}
enum_code(try_cast({{ text }} AS ENUM({{ values | map("value") | join }})))::BIGINT + 1
{% endmacro %}

{% macro name_of(names, number) %} ({{ names | texts }})[{{ number }}] {% endmacro %}

{% macro or_else(number, last) %} coalesce({{ number }}, {{ last }}) {% endmacro %}
