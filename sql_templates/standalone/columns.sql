{# Names, types and labels. #}
{% from "data/casts.sql" import as_text %}

{% macro columns(rules) %}
CREATE OR REPLACE MACRO nb__refuse(message, parts) AS
error(format('nbsql: ' || message, coalesce(parts[1], 'NULL'), coalesce(parts[2], ''), coalesce(parts[3], '')));

-- DuckDB's names ignore ASCII case, and no other.
CREATE OR REPLACE MACRO nb__folded(name) AS
translate(name::VARCHAR, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz') COLLATE C;

CREATE OR REPLACE MACRO nb__family(type) AS CASE
{% for family, pattern in rules.families.items() %}
    WHEN regexp_full_match(type, {{ pattern | value }}, 's') THEN {{ family | value }}
{% endfor %}
    ELSE 'other'
END;

-- Levels and classes go by their text. A zoned time is spelt in UTC.
CREATE OR REPLACE MACRO nb__as_text(cell) AS
{{ as_text(sql("cell")) }};

-- A label of any type, in a form that groups and sorts alike under every collation.
CREATE OR REPLACE MACRO nb__label_key(label, spelt) AS
CASE WHEN spelt IS NOT NULL THEN {'bytes': encode(CASE WHEN regexp_matches(typeof(label), '^(VARCHAR|ENUM)') THEN spelt ELSE '' END), 'label': label} END;

-- A table's columns, even if it has no rows.
CREATE OR REPLACE MACRO nb__columns(nb__table) AS TABLE
WITH nb__blank AS (SELECT nb__none.* FROM (SELECT 1) LEFT JOIN (FROM query_table(nb__table) LIMIT 0) AS nb__none ON true),
nb__described AS (
    SELECT [UNPACK(alias(COLUMNS(*)))] AS nb__names, [UNPACK(typeof(COLUMNS(*)))] AS nb__types FROM nb__blank
)
SELECT name COLLATE C AS name, place, given_type, nb__family(given_type) AS given
FROM (SELECT unnest(nb__names) AS name, generate_subscripts(nb__names, 1) AS place, unnest(nb__types) AS given_type FROM nb__described)
WHERE CASE WHEN starts_with(nb__folded(name), 'nb__')
    THEN nb__refuse('Rename the column ''{}'': names that begin with nb__ are reserved.', [name]) ELSE true END;
{% endmacro %}
