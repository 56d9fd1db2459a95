{# Cells of text: how they are written, and the values that they stand for. #}

{# Output: place (of the column), shape, marker, has_time, n, example. #}
{% macro survey(relation, names, shape, limit) %}
WITH cells AS (
    SELECT unnest(range({{ names | length }})) AS place, unnest([{{ names | map("name") | join }}]) AS cell
    FROM (FROM {{ relation }}{% if limit %} LIMIT {{ limit }}{% endif %})
),
shaped AS (
    SELECT place, text, {{ shape }} AS shape
    FROM (SELECT place, trim(cell, ' ') AS text FROM cells)
)
SELECT place, shape, CASE WHEN shape = 'marker' THEN text END AS marker,
    bool_or(contains(text, ':')) AS has_time, count(*) AS n, left(max(text), 60) AS example
FROM shaped
GROUP BY ALL
ORDER BY ALL ASC
{% endmacro %}

{# Output: the number of rows, then each check's result. #}
{% macro check_rows(relation, checks) %}
SELECT count(*)
{%- for check in checks %},
    {{ check }}
{%- endfor %}

FROM {{ relation }}
{% endmacro %}

{% macro all_plain(name, whole, markers) %}
{% set text = name | name %}
bool_and(CASE
        WHEN {{ text }} IS NULL THEN true
        WHEN {{ integer(text, false) if whole else double(text) }} IS NOT NULL THEN true
        ELSE list_contains({{ markers | value }}, trim({{ text }}))
    END)
{% endmacro %}

{# The name of the way that `text` is written. Dates with points never put the month first. #}
{% macro shape(markers, date_format, shapes, written_date, orders) %}
CASE
        WHEN text IS NULL THEN NULL
        WHEN list_contains({{ markers | value }}, text) THEN 'marker'
{% if date_format %}
        WHEN try_strptime(text, {{ date_format | value }}) IS NOT NULL THEN 'formatted'
{% endif %}
{% for name, pattern in shapes.items() %}
        WHEN regexp_full_match(text, {{ pattern | value }}) THEN
{%- if name in ("iso", "zoned") %} CASE WHEN try_cast(text AS TIMESTAMP) IS NULL THEN 'word' ELSE {{ name | value }} END
{% else %} {{ name | value }}
{% endif %}
{% endfor %}
        WHEN NOT regexp_full_match(text, {{ written_date | value }}) THEN 'word'
        WHEN {{ by_formats("text" | name, orders.month_named) }} IS NOT NULL THEN 'month_named'
        ELSE list_transform([{
            day_first: {{ by_formats("text" | name, orders.day_first) }},
            month_first: CASE WHEN NOT contains(text, '.') THEN {{ by_formats("text" | name, orders.month_first) }} END
        }], lambda read: CASE
            WHEN read.day_first = read.month_first THEN 'same_both_ways'
            WHEN read.day_first <> read.month_first THEN 'either_order'
            WHEN read.day_first IS NOT NULL THEN 'day_first'
            WHEN read.month_first IS NOT NULL THEN 'month_first'
            ELSE 'word'
        END)[1]
    END
{% endmacro %}

{% macro by_formats(text, formats) %}
try_strptime(translate({{ text }}, '.-', '//'), {{ formats | value }})
{% endmacro %}

{# The readings below give NULL for text that they cannot read; `checked` tells why. #}

{# 1.234,5 or 1,234.5 as 1234.5. Rows that no survey saw must match `allowed` first. #}
{% macro plain_digits(text, mark, allowed) %}
{% set digits %}
{% if mark == "," %}
replace(regexp_replace({{ text }}, '[.\pZ''’]', '', 'g'), ',', '.')
{% else %}
regexp_replace({{ text }}, '[,\pZ''’]', '', 'g')
{% endif %}
{% endset %}
{% if allowed %}
CASE WHEN regexp_full_match(trim({{ text }}), {{ allowed | value }}) THEN {{ digits }} END
{% else %}
{{ digits }}
{% endif %}
{% endmacro %}

{% macro double(text) %} try_cast({{ text }} AS DOUBLE) {% endmacro %}
{% macro boolean(text) %} try_cast(trim({{ text }}) AS BOOLEAN) {% endmacro %}

{# A cast alone would round 1.5 and respell 007. #}
{% macro integer(text, surveyed) %}
{% if surveyed %}
try_cast({{ text }} AS BIGINT)
{% else %}
CASE WHEN try_cast({{ text }} AS BIGINT)::VARCHAR = {{ text }} THEN try_cast({{ text }} AS BIGINT) END
{% endif %}
{% endmacro %}

{# Only a four-digit year may reach a cast, which would read 01/02/03 as the year 1. #}
{% macro moment(text, date_format, formats, zoned) %}
coalesce(
{%- if date_format %}try_strptime(trim({{ text }}), {{ date_format | value }})::TIMESTAMP, {% endif %}
{%- if formats %}{{ by_formats(trimmed(text), formats) }}, {% endif %}
CASE
{%- if zoned %} WHEN regexp_matches({{ text }}, ':.*[Z+U-]') THEN make_timestamp(epoch_us(try_cast({{ text }} AS TIMESTAMPTZ))){% endif %}
 WHEN regexp_matches({{ text }}, '^\s*\d{4}') THEN try_cast({{ text }} AS TIMESTAMP) END)
{% endmacro %}

{% macro trimmed(text) %} trim({{ text }}) {% endmacro %}

{% macro day(moment, surveyed) %}
{% if surveyed %}
{{ moment }}::DATE
{% else %}
CASE WHEN {{ moment }}::TIME = TIME '00:00' THEN {{ moment }}::DATE END
{% endif %}
{% endmacro %}

{% macro words(text, gaps) %}
CASE WHEN NOT list_contains({{ gaps | value }}, trim({{ text }})) THEN {{ text }} END
{% endmacro %}

{# `gaps` are missing even if they parse, as -999 does; `markers` are missing if they do not.
   The outer CASE also keeps DuckDB 2.0 from pushing the cast into its CSV reader, where it raises. #}
{% macro checked(text, parsed, gaps, markers, before, after) %}
CASE WHEN {% if gaps %}NOT list_contains({{ gaps | value }}, trim({{ text }})){% else %}{{ text }} IS NOT NULL{% endif %} THEN coalesce(
        {{ parsed }},
        CASE WHEN NOT list_contains({{ markers | value }}, trim({{ text }})) THEN error({{ before | value }} || {{ text }} || {{ after | value }}) END
    ) END
{% endmacro %}
