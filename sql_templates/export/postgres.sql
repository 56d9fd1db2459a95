{# Cells in PostgreSQL. No answer depends on the collation, DateStyle or TimeZone. #}

{% macro greatest(numbers) %} greatest({{ numbers | join }}) {% endmacro %}

{# A failing cast shows its text. #}
{% macro fail(message, cell) %} ({{ ("nbsql: " ~ message) | value }} || {{ cell }})::float8 {% endmacro %}

{% macro number(cell, column, reads_text, name) %}
{% if reads_text %}
{{ name("number") }}({{ cell }})
{% else %}
CASE WHEN pg_typeof({{ cell }}) IN ('text', 'varchar', 'bpchar')
    THEN {{ fail("Column '" ~ column.name ~ "' must have a numeric type here, not hold the text ", cell) }}
    ELSE {{ name("number") }}({{ cell }}) END
{% endif %}
{% endmacro %}

{% macro seconds(cell, column, name) %} {{ name("number") }}(date_part('epoch', {{ cell }})) {% endmacro %}

{% macro calendar(seconds, part) %}
date_part({{ ("isodow" if part == "weekday" else part) | value }}, to_timestamp(floor({{ seconds }})) AT TIME ZONE 'UTC')
{% endmacro %}

{# JSON spells times by ISO 8601 under any settings. #}
{% macro spelt(cell, column) %}
{% if column.family == "time" %}
replace(CASE WHEN pg_typeof({{ cell }}) = 'timestamptz'::regtype
    THEN (to_json((to_json({{ cell }}) #>> '{}')::timestamptz AT TIME ZONE 'UTC') #>> '{}') || '+00'
    ELSE to_json({{ cell }}) #>> '{}' END COLLATE "C", 'T', ' ')
{% else %}
{{ cell }}::text COLLATE "C"
{% endif %}
{% endmacro %}

{% macro spelt_number(level, column) %} {{ level | value }}::{{ sql("real" if column.type == "FLOAT" else "float8") }}::text {% endmacro %}

{% macro plain(text, name) %} (SELECT {{ name("plain") }}({{ text }})) {% endmacro %}

{% macro items(cell) %} SELECT item::text COLLATE "C" AS value, 1::float8 AS amount FROM unnest({{ cell }}) AS item {% endmacro %}

{% macro entries(cell) %}
SELECT key COLLATE "C" AS value, value::float8 AS amount FROM jsonb_each_text({{ cell }}::jsonb)
{% endmacro %}

{# LIMIT keeps the planner to the index. It would otherwise read a small vocabulary for each row. #}
{% macro join_term(table, feature) %}
CROSS JOIN LATERAL (SELECT * FROM {{ table }} WHERE value = terms.value AND feature = {{ feature }} LIMIT 1) AS known
{% endmacro %}

{% macro array(table, column, rows) %} ARRAY(SELECT {{ column }} FROM {{ table }} WHERE id <= {{ rows }} ORDER BY id) {% endmacro %}
