{# A cell as a number or a time. NULL means missing. #}

{% macro number(cell) %}
CASE WHEN isfinite({{ cell }}::DOUBLE) THEN {{ cell }}::DOUBLE END
{% endmacro %}

{# For a cell of any type. Inside CASE, the cast is not pushed into the CSV reader. #}
{% macro parsed_number(cell, column) %}
CASE WHEN isfinite(try_cast({{ cell }} AS DOUBLE)) THEN try_cast({{ cell }} AS DOUBLE)
            {{ otherwise_refuse(cell, column, "a number", "DOUBLE") }} END
{% endmacro %}

{% macro time(cell, column, zoned) %}
{% set moment %}try_cast({{ cell }} AS TIMESTAMP{% if zoned %}TZ{% endif %}){% endset %}
CASE WHEN isfinite({{ moment }}) THEN {% if zoned %}make_timestamp(epoch_us({{ moment }})){% else %}{{ moment }}{% endif %}

            {{ otherwise_refuse(cell, column, "a date or time", "TIMESTAMP") }} END
{% endmacro %}

{% macro otherwise_refuse(cell, column, wanted, type) %}
WHEN try_cast({{ cell }} AS {% if type == "DOUBLE" %}DOUBLE{% else %}TIMESTAMP{% endif %}) IS NULL AND NOT list_contains('["", NA, N/A, ?, nan]'::VARCHAR[], trim({{ cell }}::VARCHAR))
            THEN error(concat({{ ("nbsql: Column '" ~ column ~ "' must hold " ~ wanted ~ ", not '") | value }}, {{ cell }}, '''.'))
{% endmacro %}
