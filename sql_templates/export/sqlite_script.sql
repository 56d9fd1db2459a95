{# The script for SQLite. Its shell carries on after an error, so the script checks its own work. #}
{% from "export/view.sql" import answer, chain, heading, prediction, totalled, values %}

{% macro script(script) %}
{% set tables = ["classes", "log_probabilities", "levels", "letters", "gaps"] %}
{% set views = {"predictions": [], "probabilities": script.outputs} %}
{{ heading(script, "SQLite 3.38 or later") }}

-- Stop at once if the source lacks a column.
SELECT ln(1), unixepoch(){% for column in script.columns %}, source.{{ column | name }}{% endfor %} FROM {{ script.source }} AS source LIMIT 0;

DROP TABLE IF EXISTS temp.nb__checks;
BEGIN;
CREATE TEMP TABLE nb__checks (passed CONSTRAINT "nbsql: Nothing was changed: a statement failed, or the source has a column named like an output." CHECK (passed));
{% for part in views %}
DROP VIEW IF EXISTS {{ script.name(part) }};
{% endfor %}
{% for part in tables %}
DROP TABLE IF EXISTS {{ script.name(part) }};
{% endfor %}
INSERT INTO nb__checks SELECT count(*) = 0 FROM sqlite_schema
WHERE lower(name) IN ({% for part in tables + views | list %}lower({{ script.text("nb_" ~ script.model ~ "_" ~ part) }}){{ sep(loop, ", ") }}{% endfor %});

CREATE TABLE {{ script.name("classes") }} (class, n REAL, prior REAL);
{{ fill(script.name("classes"), script.classes) }}

-- ln P(value | class), before the feature's weight. Rows without a value are for a gap, and for anything unknown.
CREATE TABLE {{ script.name("log_probabilities") }} (
    id INTEGER PRIMARY KEY, feature TEXT, value TEXT, idf REAL,
    {{ script.sums.columns | join(" REAL, ") }} REAL{% if script.sums.vocabulary %},
    UNIQUE (feature, value){% endif %});
{{ fill(script.name("log_probabilities"), script.sums.rows) }}

-- Where each spelling of a level stands among its column's levels.
CREATE TABLE {{ script.name("levels") }} (
    list TEXT, spelling TEXT, is_plain INTEGER, position INTEGER, PRIMARY KEY (list, is_plain, spelling, position)) WITHOUT ROWID;
{{ fill(script.name("levels"), script.spellings) }}

-- The replacements that make a level plain, and the texts that stand for a missing number.
CREATE TABLE {{ script.name("letters") }} (letter TEXT, plain TEXT);
CREATE TABLE {{ script.name("gaps") }} (marker TEXT PRIMARY KEY);
{% if script.spelling.replacements %}
INSERT INTO {{ script.name("letters") }} SELECT * FROM (VALUES {% for old, new in script.spelling.replacements %}({{ script.text(old) }}, {{ script.text(new) }}){{ sep(loop, ", ") }}{% endfor %}) {{ while_open() }};
{% endif %}
INSERT INTO {{ script.name("gaps") }} SELECT * FROM (VALUES {% for each in script.markers %}({{ script.text(each) }}){{ sep(loop, ", ") }}{% endfor %}) {{ while_open() }};

{{ view(script, "predictions", []) }}

-- The same query again, with each class's probability.
{{ view(script, "probabilities", script.outputs) }}

-- Roll back unless every row is there, both views run, and the source has no column named like an output.
INSERT INTO nb__checks SELECT
{% for part, rows in zip(tables, [script.classes, script.sums.rows, script.spellings, script.spelling.replacements, script.markers]) %}
    (SELECT count(*) FROM {{ script.name(part) }}) = {{ rows | length }} AND
{% endfor %}
{% for part in views %}
    (SELECT count(prediction) FROM (SELECT * FROM {{ script.name(part) }} LIMIT 0)) = 0 AND
{% endfor %}
    NOT EXISTS (SELECT 1 FROM pragma_table_info({{ script.text("nb_" ~ script.model ~ "_probabilities") }})
        WHERE substr(name, 1, length(name) - 2) IN ('prediction', 'probability'{% for output, _ in script.outputs %}, {{ script.text(output) }}{% endfor %}) AND name GLOB '*:1');
INSERT OR ROLLBACK INTO nb__checks SELECT count(*) = 2 FROM nb__checks;
DROP TABLE nb__checks;
COMMIT;
{% endmacro %}

{# A full disk ends the transaction, and takes nb__checks with it. #}
{% macro while_open() %} WHERE EXISTS (SELECT 1 FROM nb__checks) {% endmacro %}

{% macro fill(table, rows) %}
{% for some in rows | batch(500) %}
INSERT INTO {{ table }} SELECT * FROM ({{ values(some) }}
) {{ while_open() }};
{% endfor %}
{% endmacro %}

{# SQLite has no LATERAL, but json_each takes a correlated subquery. Nor has it functions, but a
   CTE sees the columns of the place that uses it. #}
{% macro view(script, part, outputs) %}
{% set letters = script.name("letters") %}
CREATE VIEW {{ script.name(part) }} AS
WITH nb__plain AS NOT MATERIALIZED (  -- nb__cell without its case, padding and trailing zeros, and with its accents apart
    WITH RECURSIVE respelt(step, t) AS (
        SELECT 0, lower(trim(replace(nb__cell, char(73, 775), 'i'), {{ script.text(script.spelling.spaces) }}))  -- İ loses its dot.
        UNION ALL
        SELECT letters.rowid, replace(t, letter, plain) FROM respelt JOIN {{ letters }} AS letters
        ON letters.rowid = (SELECT rowid FROM {{ letters }} WHERE t GLOB '*[^ -~]*' AND rowid > step AND instr(t, letter) ORDER BY rowid LIMIT 1)
    )
    SELECT CASE
        WHEN t GLOB '*.*' AND (short GLOB '[0-9]*' OR short GLOB '-[0-9]*')
            AND NOT (short GLOB '?*[^0-9.]*' OR short GLOB '*.*.*' OR short GLOB '*.*0' OR short GLOB '*.') THEN short
        WHEN t GLOB '?* 00:00:00' AND NOT t GLOB '*[^0-9-]* 00:00:00' THEN substr(t, 1, length(t) - 9)
        ELSE t END
    FROM (SELECT t, substr(t, 1, length(rtrim(t, '0')) - (rtrim(t, '0') GLOB '*.')) AS short FROM respelt ORDER BY step DESC LIMIT 1)
)
SELECT
    source.*,
    {{ prediction(sql("scored.value ->> 0"), script.labels) }},
    scored.value ->> 1 AS probability{% for name, _ in outputs %},
    scored.value ->> {{ loop.index + 1 }} AS {{ name | name }}{% endfor %}

FROM {{ script.source }} AS source
CROSS JOIN json_each((
    {{ chain(script.steps, sql("LIMIT 1 OFFSET 0")) | indent }}
    SELECT json_array(
        {% for _ in outputs | batch(50) %}json_insert({% endfor %}json_array({{ answer(script.sums.unnormalised, []) | indent(8) }})
{%- for some in outputs | batch(50) %}{% for _, each in some %},
        '$[#]', {{ each }} / r.nb__total{% endfor %}){% endfor %})
    FROM {{ totalled(script.sums.unnormalised, sql("LIMIT 1 OFFSET 0")) | indent }}
)) AS scored;
{% endmacro %}
