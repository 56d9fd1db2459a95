{# Levels, stored as text. #}
{% from "data/casts.sql" import trimmed %}

{% macro spell(key, is_text) %}
{% if is_text %}{{ key }}::VARCHAR{% else %}nullif({{ trimmed(key) }}, 'nan'){% endif %}
{% endmacro %}

{# What the spellings of one level share: ' Paris', 'PARIS' and 'Ｐａｒｉｓ'; 7 and 7.0. #}
{% macro plain(cell) %}
{% set narrow %}translate(lower({{ cell }}::VARCHAR), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ', '0123456789abcdefghijklmnopqrstuvwxyz'){% endset %}
{% set text %}CASE WHEN strlen({{ cell }}::VARCHAR) > length({{ cell }}::VARCHAR) THEN {{ narrow }} ELSE {{ cell }}::VARCHAR END{% endset %}
{{ trimmed(text) }}
{% endmacro %}

{# Each level with its plain spelling, unless another level shares that. #}
{% macro with_spellings(smoothed) %}
WITH spelt AS (
    SELECT feature, any_value(value) AS value, {{ plain(sql("value")) }} AS spelling
    FROM (SELECT DISTINCT feature, value FROM counts)
    GROUP BY feature, spelling
    HAVING count(*) = 1
)
FROM (
    {{ smoothed | indent }}
) LEFT JOIN spelt USING (feature, value)
{% endmacro %}

{# Only a cell that matches no level exactly is respelt. An unknown one stays as it is. #}
{% macro level(text, levels, aliases) %}
CASE WHEN list_contains({{ levels | texts }}, {{ text }}) THEN {{ text }} ELSE {% if none in aliases.values() %}nullif({% endif %}coalesce(({{ aliases.values() | texts }})[list_position({{ aliases | texts }}, {{ plain(text) }})], {{ text }}){% if none in aliases.values() %}, 'nan'){% endif %} END
{% endmacro %}

{% macro index(text, exact, by_alias, missing, unknown) %}
coalesce(
    {{ exact }},
    CASE WHEN {{ text }} IS NULL THEN {{ missing or unknown }} END,
    ({{ by_alias.values() | integers }})[list_position({{ by_alias | texts }}, {{ plain(text) }})],
    {{ unknown }})
{% endmacro %}

{# Among many levels, each goes by its plain spelling if it has one to itself, and else by its
   exact one. The marks keep the two apart. #}
{% macro key() %} coalesce('~' || spelling, '=' || value, '?') {% endmacro %}

{% macro spellings(cell) %}
['=' || {{ cell }}::VARCHAR, coalesce('~' || {{ plain(cell) }}, '?')]
{% endmacro %}
