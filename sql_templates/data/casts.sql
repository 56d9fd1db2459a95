{# One cell of the input, in the form a kind needs. NULL means missing. #}

{% macro reference(name) %} r.{{ name }} {% endmacro %}

{% macro not_negative(number, column) %}
CASE WHEN {{ number }} < 0
            THEN error({{ ("nbsql: Column '" ~ column ~ "' is counted, so it cannot hold the negative value ") | value }} || {{ number }})
            ELSE {{ number }} END
{% endmacro %}

{# Seconds since 1970, or a part of the calendar. #}
{% macro time(moment, form) %}
date_part({{ {"month": "month", "weekday": "isodow", "hour": "hour"}.get(form, "epoch") | value }}, {{ moment }})::DOUBLE
{% endmacro %}

{# Levels stay in their own type, which groups fastest, unless training spelt them differently. #}
{% macro level(cell, trained, given) %}
{% if trained == "boolean" and given == "text" %}
coalesce(try({{ cell }}::BOOLEAN)::VARCHAR, {{ cell }})
{% elif trained == "boolean" and given in ("integer", "float") %}
CASE {{ cell }} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE {{ cell }}::VARCHAR END
{% elif trained in ("integer", "float") and given == "boolean" %}
{{ cell }}::INTEGER
{% elif trained == "text" and given == "float" %}
nullif({{ plain(cell) }}, 'nan')
{% else %}
{{ cell }}
{% endif %}
{% endmacro %}

{# What spellings of one level share: ' Paris' and 'PARIS'; 7, 7.0 and '7'; a date and its midnight. #}
{% macro plain(cell) %}
regexp_replace(lower(trim(nfc_normalize({{ cell }}::VARCHAR))), '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2')
{% endmacro %}

{% macro text(cell) %} {{ cell }}::VARCHAR {% endmacro %}
{% macro list(cell) %} {{ cell }}::VARCHAR[] {% endmacro %}

{# As a list of entries. Casting a map as a map would check every key again. #}
{% macro map(cell, is_map) %}
{% if is_map %}
map_entries({{ cell }})::STRUCT(key VARCHAR, value DOUBLE)[]
{% else %}
map_entries({{ cell }}::MAP(VARCHAR, DOUBLE))
{% endif %}
{% endmacro %}

{# Variables as the items of a SELECT list. #}
{% macro define(variables) %}
{% for variable in variables %}
        {{ variable.expression }} AS {{ variable.name }},
{% endfor %}
{% endmacro %}
