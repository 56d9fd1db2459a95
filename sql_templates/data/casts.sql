{# One cell of the input, in the form a kind needs. NULL means missing. #}

{% macro not_negative(number, column) %}
CASE WHEN {{ number }} < 0
    THEN error({{ ("nbsql: Column '" ~ column ~ "' is counted, so it cannot hold the negative value ") | value }} || {{ number }})
    ELSE {{ number }} END
{% endmacro %}

{# Seconds since 1970, or a part of the calendar. #}
{% macro time(moment, part) %} date_part({{ part | value }}, {{ moment }})::DOUBLE {% endmacro %}

{# A zoned time is spelt in UTC, whatever the caller's TimeZone. #}
{% macro as_text(cell, may_be_zoned=true) %}
{% if may_be_zoned %}
coalesce(CASE WHEN typeof({{ cell }}) = 'TIMESTAMP WITH TIME ZONE' THEN make_timestamp(epoch_us(try_cast({{ cell }} AS TIMESTAMPTZ))) || '+00' END, {{ cell }}::VARCHAR) COLLATE C
{% else %}
{{ cell }}::VARCHAR COLLATE C
{% endif %}
{% endmacro %}

{# A level that arrives in another family of types than it was trained in. #}
{% macro retyped_level(cell, trained, given) %}
{% if trained == "boolean" and given == "text" %}
coalesce(try({{ cell }}::BOOLEAN)::VARCHAR, {{ cell }}::VARCHAR) COLLATE C
{% elif trained == "boolean" %}
CASE {{ cell }} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE {{ cell }}::VARCHAR END
{% elif given == "boolean" %}
{{ cell }}::INTEGER::VARCHAR
{% else %}
nullif({{ trimmed(cell) }}, 'nan')
{% endif %}
{% endmacro %}

{% macro trimmed(cell) %} {{ without_zeros(lowered(as_text(cell, false))) }} COLLATE C {% endmacro %}

{% macro lowered(text) %} lower(trim(nfc_normalize({{ text }}))) {% endmacro %}

{# What 7, 7.0 and '7' share; or a date and its midnight. #}
{% macro without_zeros(text) %}
regexp_replace({{ text }}, '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2')
{% endmacro %}

{% macro items(cell, may_be_zoned) %}
{% if may_be_zoned %}
list_transform({{ cell }}, lambda nb__item: {{ as_text(sql("nb__item")) }})
{% else %}
{{ cell }}::VARCHAR[]
{% endif %}
{% endmacro %}

{# A map as a list of entries. Casting a map as a map would check every key again. #}
{% macro entries(cell, is_map, may_be_zoned) %}
{% if may_be_zoned %}
list_transform(map_entries({{ cell }}), lambda nb__entry: {'key': {{ as_text(sql("nb__entry.key")) }}, 'value': nb__entry.value::DOUBLE})
{% elif is_map %}
map_entries({{ cell }})::STRUCT(key VARCHAR, value DOUBLE)[]
{% else %}
map_entries({{ cell }}::MAP(VARCHAR, DOUBLE))
{% endif %}
{% endmacro %}

{% macro sparse_entries(cell) %}
list_transform({{ cell }}, lambda nb__entry: {'key': nb__entry.nb__key, 'value': nb__entry.nb__value})
{% endmacro %}

{# Variables as the items of a SELECT list. #}
{% macro define(variables) %}
{% for variable in variables %}
        {{ variable.expression | indent(8) }} AS {{ variable.name }}{{ sep(loop) }}
{% endfor %}
{% endmacro %}
