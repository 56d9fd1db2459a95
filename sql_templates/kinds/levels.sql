{# Levels, stored as text. #}
{% from "data/casts.sql" import plain %}

{% macro spell(key, is_text) %}
{% if is_text %}{{ key }}::VARCHAR{% else %}nullif({{ plain(key) }}, 'nan'){% endif %}
{% endmacro %}

{% macro plain_spellings(levels) %}
{% set level %}level{% endset %}
SELECT level, {{ plain(level) }} FROM (SELECT unnest({{ levels | texts }}) AS level)
{% endmacro %}

{# 1 for an unknown level. coalesce is lazy: only cells that miss exactly are respelt. #}
{% macro code(cell, levels, hashed, aliases, missing) %}
coalesce(
{% if hashed %}
            enum_code(try_cast({{ cell }}::VARCHAR AS ENUM({{ levels | map("value") | join }})))::BIGINT + 2,
{% else %}
            list_position({{ levels | texts }}, {{ cell }}::VARCHAR)::BIGINT + 1,
{% endif %}
{% if hashed or missing > 1 %}
            CASE WHEN {{ cell }} IS NULL THEN {{ missing }} END,
{% endif %}
            ({{ aliases.values() | integers }})[list_position({{ aliases | texts }}, {{ plain(cell) }})],
            1)
{% endmacro %}
