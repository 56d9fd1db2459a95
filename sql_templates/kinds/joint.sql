{# As in `pro | (30, 40] | ?`, where ? is the missing value. A level's own bars are doubled. #}
{% macro spell(members) %}
concat_ws(' | '
{%- for member in members %},
    CASE WHEN {{ member }} = '?' COLLATE C THEN '|?' ELSE coalesce(replace({{ member }}, '|', '||'), '?') END
{%- endfor %}) COLLATE C
{% endmacro %}

{% macro key(indexes) %} '' || {{ indexes | join(" || ' ' || ") }} {% endmacro %}
