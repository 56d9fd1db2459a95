{# Combinations of levels and bins. #}

{# As in `pro | (30, 40] | ?`, where ? is the missing value. A level's own bars are doubled. #}
{% macro spell(members) %}
array_to_string(list_transform([{{ members | join }}], lambda member:
                CASE WHEN member = '?' THEN '|?' ELSE coalesce(replace(member, '|', '||'), '?') END), ' | ')
{% endmacro %}

{% macro unless(code, unknown) %} nullif({{ code }}, {{ unknown }}) {% endmacro %}

{# The members' codes as the digits of one number, from 1. It is NULL if any is unknown. #}
{% macro number(digits) %}
({% for code, _, stride in digits %}{{ code }} * {{ stride }} + {% endfor %}{% set start = namespace(at=1) %}{% for _, first, stride in digits %}{% set start.at = start.at - first * stride %}{% endfor %}{{ start.at }})
{% endmacro %}

{% macro slot(slots, digits) %} coalesce(({{ slots | integers }})[{{ number(digits) }}], 1) {% endmacro %}
