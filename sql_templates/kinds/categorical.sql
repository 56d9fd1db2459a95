{# Levels, stored as text. #}
{% from "data/casts.sql" import lowered, trimmed, without_zeros %}

{% macro spell(key, is_text) %}
{% if is_text %}{{ key }}::VARCHAR{% else %}nullif({{ trimmed(key) }}, 'nan'){% endif %}
{% endmacro %}

{# What the spellings of one level share: ' Paris', 'PARIS' and 'Ｐａｒｉｓ'; 7 and 7.0. #}
{% macro plain(text, narrow=true, numeric=true, in_hex=false) %}
{% set lower = narrowed(lowered(text), in_hex) if narrow else lowered(text) %}
{{ without_zeros(lower) if numeric else lower }} COLLATE C
{% endmacro %}

{# DuckDB's Python client goes through a query letter by letter unless it is ASCII, hence `in_hex`. #}
{% macro narrowed(text, in_hex) %}
{% set wide = "０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ\u00a0" %}
translate({{ text }}, {% if in_hex %}decode(unhex({{ wide.encode().hex() | value }})){% else %}{{ wide[:-1] | value }} || chr(160){% endif %}, '0123456789abcdefghijklmnopqrstuvwxyz ')
{% endmacro %}

{# The same for every row of a large input: translate() is slow, and ASCII does not need it. #}
{% macro quickly_plain(text) %}
CASE WHEN strlen({{ text }}) = length({{ text }}) THEN {{ plain(text, false) }} ELSE {{ plain(text) }} END
{% endmacro %}

{# Each level with its plain spelling, unless another level shares that. #}
{% macro with_spellings(smoothed) %}
WITH spelt AS (
    SELECT feature, any_value(value) AS value, {{ quickly_plain(sql("value")) }} AS spelling
    FROM (SELECT DISTINCT feature, value FROM counts)
    GROUP BY feature, spelling
    HAVING count(*) = 1
)
FROM (
    {{ smoothed | indent }}
) LEFT JOIN spelt USING (feature, value)
{% endmacro %}

{# Only a cell that matches no level exactly is respelt. An unknown one stays as it is.
   DuckDB would turn IN and list_contains into a join, which loses the rows' order. #}
{% macro level(text, levels, aliases, plain) %}
{% set respelt %}coalesce(({{ aliases.values() | texts }})[list_position({{ aliases | texts }}, {{ plain }})], {{ text }}){% endset %}
CASE WHEN list_position({{ levels | texts }}, {{ text }}) > 0 THEN {{ text }}
    ELSE {% if none in aliases.values() %}nullif({{ respelt }}, 'nan'){% else %}{{ respelt }}{% endif %} END
{% endmacro %}

{% macro index(text, exact, by_alias, plain, missing) %}
coalesce(
    {{ exact }},
    CASE WHEN {{ text }} IS NULL THEN {{ missing }} END,
    ({{ by_alias.values() | integers }})[list_position({{ by_alias | texts }}, {{ plain }})],
    {{ missing + 1 }})
{% endmacro %}

{# Among many levels, each goes by its plain spelling if it has one to itself, and else by its
   exact one. The marks keep the two apart. #}
{% macro key() %} coalesce('~' || spelling, '=' || value, '?') {% endmacro %}

{% macro spellings(text) %}
['=' || {{ text }}, coalesce('~' || {{ quickly_plain(text) }}, '?')]
{% endmacro %}
