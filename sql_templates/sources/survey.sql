{# How the cells of a file are written. #}
{% from "sources/values.sql" import trimmed, integer %}

{# A row for each `Spelling`, after the place of its column. The commonest kinds are told by a
   pattern. What remains is read by `tries`: both decimal marks, both day orders and the clock. #}
{% macro survey(relation, names, limit, is_marker, is_given, formats, unit, tries) %}
WITH cells AS (
    SELECT unnest(range({{ names | length }})) AS place, unnest([{{ names | map("name") | join }}]) COLLATE C AS cell
    FROM (FROM {{ relation }}{% if limit %} QUALIFY row_number() OVER () > 0 LIMIT {{ limit }}{% endif %})
),
trimmed AS (
    SELECT place, n, coalesce({{ trimmed("cell" | name) }}, left(cell, 0)) AS text, text <> cell AS padded
    FROM (SELECT place, cell, count(*) AS n FROM cells GROUP BY ALL)
),
sorted AS (
    SELECT *,
        CASE {% for parsed, applies in formats.items() %}WHEN {{ applies | value }}[place + 1] THEN {{ parsed }} {% endfor %}WHEN false THEN NULL::TIMESTAMP END AS formatted,
        CASE
            WHEN text IS NULL THEN 'null'
            WHEN strlen(text) > 400 THEN 'word'
            WHEN {{ is_given }} AND {{ is_marker }} THEN 'marker'
            WHEN formatted IS NOT NULL THEN 'date format'
            WHEN regexp_full_match(text, '0|-?[1-9]\d{0,17}') THEN 'integer'
            WHEN regexp_full_match(text, '[+-]?[1-9]\d{0,2}\.\d{3}') THEN 'number either'
            WHEN regexp_full_match(text, '[+-]?(\d+\.\d*|\.\d+)([eE][+-]?\d+)?') THEN 'number .'
            WHEN regexp_full_match(text, '\+\d{1,6}|-0|[+-]?(\d[eE]\d+|\d+[eE][+-]\d+|(?i:inf|infinity))') THEN 'number plain'
            {# 007, a telephone number, or an id too long for a BIGINT. #}
            WHEN regexp_full_match(text, '[+-]?\d+') THEN 'code'
            WHEN regexp_full_match(text, '\d{4}-\d\d-\d\d([ T][\d:.]+Z?)?') AND try_cast(text AS TIMESTAMP) IS NOT NULL THEN 'date plain'
            WHEN strlen(text) < 20 AND {{ is_marker }} THEN 'marker'
            WHEN regexp_full_match(text, '(?i)(grand |sub)?totals?:?') THEN 'total'
            WHEN strlen(text) > 80 OR regexp_full_match(text, '[^\d$£€]*|\+\d[\d ]{9,}') THEN 'word'
            WHEN NOT regexp_matches(text, '^[-+−‐-–(.,\d]|^(' || {{ unit | value }} || ')|^(?i:mon|tue|wed|thu|fri|sat|sun|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)') THEN 'word'
        END AS told
    FROM trimmed
),
{% if tries %}
tried AS (
    SELECT *,
        CASE WHEN told IS NULL THEN {{ tries[0] }} END AS point,
        CASE WHEN told IS NULL THEN {{ tries[1] }} END AS comma,
        CASE WHEN told IS NULL AND coalesce(point, comma) IS NULL THEN {{ tries[2] }} END AS dmy,
        CASE WHEN told IS NULL AND coalesce(point, comma) IS NULL THEN {{ tries[3] }} END AS mdy
    FROM sorted
),
spelt AS (
    SELECT *, coalesce(formatted, dmy, mdy) AS moment, CASE
        WHEN told IS NOT NULL THEN told
        WHEN coalesce(point, comma) IS NOT NULL THEN 'number ' || {{ way("point", ".", "comma", ",") }}
        WHEN coalesce(dmy, mdy) IS NOT NULL THEN 'date ' || {{ way("dmy", "dmy", "mdy", "mdy") }}
        WHEN {{ tries[4] }} IS NOT NULL THEN 'clock'
        WHEN regexp_full_match(text, '-?\d[\d.,]*\pZ[a-zA-Zµ°]{1,3}|\p{Sc}\d[\d.,]*[a-zA-Z]{1,2}') THEN 'measure'
        ELSE 'word'
    END AS spelling
    FROM tried
)
{% else %}
spelt AS (SELECT *, formatted AS moment, coalesce(told, 'untried') AS spelling FROM sorted)
{% endif %}
SELECT place, split_part(spelling, ' ', 1), split_part(spelling, ' ', 2), coalesce(left(max(text COLLATE C), 60), ''),
    sum(n), coalesce(bool_or(padded), false), coalesce(max(year(moment)), 0)
FROM spelt
GROUP BY place, spelling, CASE
    WHEN told = 'marker' THEN text
    WHEN told = 'date plain' THEN contains(text, ':')::VARCHAR
    WHEN told = 'number plain' OR told IS NULL AND spelling NOT IN ('word', 'measure', 'untried') THEN regexp_replace(text, '\d{1,3}', '0', 'g')
END COLLATE C
ORDER BY ALL ASC
{% endmacro %}

{% macro way(first, first_way, second, second_way) %}
CASE WHEN {{ first | name }} = {{ second | name }} THEN 'any' WHEN {{ first | name }} <> {{ second | name }} THEN 'either'
            WHEN {{ first | name }} IS NULL THEN {{ second_way | value }} ELSE {{ first_way | value }} END
{% endmacro %}

{# The number of rows; then for each (name, type, markers), whether a cast reads all but these. #}
{% macro check_rows(relation, checks) %}
SELECT count(*)
{%- for name, type, markers in checks %},
    bool_and(CASE
        WHEN {{ name | name }} IS NULL THEN true
{% if type == "DOUBLE" %}
        WHEN try_cast({{ name | name }} AS DOUBLE) IS NOT NULL THEN true
{% elif type == "BIGINT" %}
        WHEN {{ integer(name | name, false) }} IS NOT NULL THEN true
{% else %}
        WHEN regexp_full_match({{ name | name }}, '\d{4}-\d\d-\d\d{% if type == "TIMESTAMP" %}([ T][\d:.]+Z?)?{% endif %}') THEN try_cast({{ name | name }} AS TIMESTAMP) IS NOT NULL
{% endif %}
        ELSE list_contains({{ markers | texts }}, {{ name | name }} COLLATE C)
    END)
{%- endfor %}

FROM {{ relation }}
{% endmacro %}
