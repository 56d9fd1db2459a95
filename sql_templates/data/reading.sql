{# One cell of the input, in the form a kind needs. NULL means missing. #}

{% macro reference(name) %} r.{{ name }} {% endmacro %}

{% macro number(cell) %}
CASE WHEN isfinite({{ cell }}::DOUBLE) THEN {{ cell }}::DOUBLE END
{% endmacro %}

{# For a cell of any type. Inside CASE, the cast is not pushed into the CSV reader. #}
{% macro parsed_number(cell, column) %}
CASE WHEN isfinite(try_cast({{ cell }} AS DOUBLE)) THEN try_cast({{ cell }} AS DOUBLE)
            {{ otherwise_refuse(cell, column, "a number", "DOUBLE") }} END
{% endmacro %}

{% macro not_negative(number, column) %}
CASE WHEN {{ number }} < 0
            THEN error({{ ("nbsql: Column '" ~ column ~ "' is counted, so it cannot hold the negative value ") | value }} || {{ number }})
            ELSE {{ number }} END
{% endmacro %}

{# Seconds since 1970, or a part of the calendar. Zoned times are read in UTC, so that the
   answer does not depend on the caller's time zone. #}
{% macro time(cell, column, zoned, form) %}
{% set moment %}try_cast({{ cell }} AS TIMESTAMP{% if zoned %}TZ{% endif %}){% endset %}
{% set utc %}{% if zoned %}make_timestamp(epoch_us({{ moment }})){% else %}{{ moment }}{% endif %}{% endset %}
CASE WHEN isfinite({{ moment }}) THEN date_part({{ {"month": "month", "weekday": "isodow", "hour": "hour"}.get(form, "epoch") | value }}, {{ utc }})::DOUBLE
            {{ otherwise_refuse(cell, column, "a date or time", "TIMESTAMP") }} END
{% endmacro %}

{% macro otherwise_refuse(cell, column, wanted, type) %}
WHEN try_cast({{ cell }} AS {% if type == "DOUBLE" %}DOUBLE{% else %}TIMESTAMP{% endif %}) IS NULL AND NOT list_contains('["", NA, N/A, ?, nan]'::VARCHAR[], trim({{ cell }}::VARCHAR))
            THEN error(concat({{ ("nbsql: Column '" ~ column ~ "' must hold " ~ wanted ~ ", not '") | value }}, {{ cell }}, '''.'))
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
