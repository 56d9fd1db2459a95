{# Cells in SQLite, where any column may hold any type. #}

{# max takes from 2 to 127 arguments. #}
{% macro greatest(numbers) %}
{% if numbers[1:] %}max({{ numbers[:100] | join }}{% if numbers[100:] %}, {{ greatest(numbers[100:]) }}{% endif %}){% else %}{{ numbers[0] }}{% endif %}
{% endmacro %}

{# A bad JSON path shows its text. #}
{% macro fail(message, cell) %} json_extract('{}', {{ ("nbsql: " ~ message) | value }} || {{ cell }}) {% endmacro %}

{% macro is_gap(cell, name) %}
{{ cell }} IS NULL OR lower(trim({{ cell }}, char(32, 9))) IN {{ name("gaps") }}
{% endmacro %}

{# The + takes away the column's affinity, so that text is greater than any number. #}
{% macro number(cell, column, reads_text, name) %}
CASE WHEN +{{ cell }} > -9e999 AND +{{ cell }} < 9e999 THEN CAST({{ cell }} AS REAL)
    WHEN {{ is_gap(cell, name) }} THEN NULL
{% if reads_text %}
    WHEN CAST({{ cell }} AS REAL) = +{{ cell }} THEN nullif(nullif(CAST({{ cell }} AS REAL), 9e999), -9e999)
{% endif %}
    ELSE {{ fail("Column '" ~ column.name ~ "' must hold a number, not the text ", cell) }} END
{% endmacro %}

{# SQLite itself keeps only milliseconds, so the fraction is read apart. #}
{% macro seconds(cell, column, name) %}
(SELECT CASE WHEN {{ is_gap(cell, name) }} THEN NULL ELSE coalesce(
        CASE WHEN whole GLOB '[0-9][0-9][0-9][0-9]-*' THEN (unixepoch(whole || ltrim(rest, '.0123456789')) * 1000000
            + CAST(round(CAST('0' || substr(rest, 1, 7) AS REAL) * 1e6) AS INTEGER)) / 1e6 END,
        {{ fail("Column '" ~ column.name ~ "' must hold ISO dates or times, not ", cell) }}) END
    FROM (SELECT substr(t, 1, instr(t || '.', '.') - 1) AS whole, substr(t, instr(t || '.', '.')) AS rest
        FROM (SELECT {% if column.type == "TIME" %}'1970-01-01 ' || {% endif %}replace(trim({{ cell }}) || CASE WHEN {{ cell }} GLOB '*:*[-+][0-9][0-9]' THEN ':00' ELSE '' END, ' UTC', '') AS t)))
{% endmacro %}

{% macro calendar(seconds, part) %}
{% set found %}strftime({{ {"month": "%m", "weekday": "%w", "hour": "%H"}[part] | value }}, floor({{ seconds }}), 'unixepoch'){% endset %}
{% if part == "weekday" %}({{ found }} + 6) % 7 + 1{% else %}{{ found }} + 0{% endif %}
{% endmacro %}

{# A cast keeps only 15 digits of a number. #}
{% macro spelt(cell, column) %}
{% if column.family == "float" %}
CASE typeof({{ cell }}) WHEN 'real' THEN quote({{ cell }}) ELSE CAST({{ cell }} AS TEXT) END COLLATE BINARY
{% else %}
CAST({{ cell }} AS TEXT) COLLATE BINARY
{% endif %}
{% endmacro %}

{% macro spelt_number(number) %} quote({{ number }}) {% endmacro %}

{% macro plain(text, name) %} (SELECT (SELECT * FROM nb__plain) FROM (SELECT {{ text }} AS nb__cell)) {% endmacro %}

{% macro items(cell) %} SELECT CAST(value AS TEXT) AS value, 1.0 AS amount FROM json_each({{ cell }}) {% endmacro %}

{% macro entries(cell) %} SELECT key AS value, CAST(value AS REAL) AS amount FROM json_each({{ cell }}) {% endmacro %}

{% macro join_term(table, feature) %}
CROSS JOIN {{ table }} AS known ON known.feature = {{ feature }} AND known.value = terms.value
{% endmacro %}
