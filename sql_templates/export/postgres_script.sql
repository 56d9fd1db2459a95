{# The script for PostgreSQL, where a failed statement fails its whole transaction. #}
{% from "data/casts.sql" import without_zeros %}
{% from "export/postgres_text.sql" import functions %}
{% from "export/view.sql" import answer, chain, heading, prediction, totalled, values %}

{% macro script(script) %}
{{ heading(script, "PostgreSQL 14 or later") }}

BEGIN;
SET LOCAL client_encoding = 'UTF8';
SET LOCAL standard_conforming_strings = on;
SET LOCAL client_min_messages = warning;

-- Empty the views. If their columns stay the same, so do their grants and whatever is built on them.
{{ emptied(script, "predictions", []) }}
{{ emptied(script, "probabilities", script.outputs) }}
DROP TABLE IF EXISTS {{ script.name("classes") }}, {{ script.name("levels") }}, {{ script.name("log_probabilities") }};
DROP FUNCTION IF EXISTS {{ script.name("number") }}(float8), {{ script.name("number") }}(text), {{ script.name("number") }}(boolean), {{ script.name("plain") }}, {{ script.name("words") }};

CREATE TABLE {{ script.name("classes") }} AS SELECT class, n::float8, prior::float8 FROM ({{ values(script.classes) }}
) AS listed(class, n, prior);

-- ln P(value | class), before the feature's weight. Rows without a value are for a gap, and for anything unknown.
CREATE TABLE {{ script.name("log_probabilities") }} (
    id integer PRIMARY KEY, feature text COLLATE "C", value text COLLATE "C", idf float8,
    {{ script.sums.columns | join(" float8, ") }} float8);
{% for rows in script.sums.rows | batch(500) %}
INSERT INTO {{ script.name("log_probabilities") }} {{ values(rows) }};
{% endfor %}
{% if script.sums.vocabulary %}
CREATE INDEX ON {{ script.name("log_probabilities") }} USING hash (value);
{% endif %}

-- Where each spelling of a level stands among its column's levels.
CREATE TABLE {{ script.name("levels") }} (list text COLLATE "C", spelling text COLLATE "C", is_plain boolean, position integer);
{% for rows in script.spellings | batch(500) %}
INSERT INTO {{ script.name("levels") }} {{ values(rows) }};
{% endfor %}
CREATE INDEX ON {{ script.name("levels") }} USING hash (spelling);
ANALYZE {{ script.name("log_probabilities") }}, {{ script.name("levels") }};

-- A cell as a finite number, or NULL for a gap.
CREATE FUNCTION {{ script.name("number") }}(x float8) RETURNS float8 IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN abs(x) < 'Infinity' THEN x END;
CREATE FUNCTION {{ script.name("number") }}(x boolean) RETURNS float8 IMMUTABLE PARALLEL SAFE
RETURN x::integer;
CREATE FUNCTION {{ script.name("number") }}(x text) RETURNS float8 IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN lower(btrim(x COLLATE "C", E' \t')) NOT IN ({% for each in script.markers %}{{ script.text(each) }}{{ sep(loop, ", ") }}{% endfor %}) THEN x::float8 END;

-- A level without its case, padding and trailing zeros, and with its accents apart.
{% set spaces = script.text("( |" ~ "|".join(script.spelling.spaces[1:] or " ") ~ ")+") %}
CREATE FUNCTION {{ script.name("plain") }}(cell text) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    t text COLLATE "C" := lower(btrim(replace(cell COLLATE "C", {{ "I\u0307" | value }}, 'i')));  -- İ loses its dot.
    pair text[];
BEGIN
    IF t ~ '[^ -~]' THEN
        t := regexp_replace(t, '^' || {{ spaces }} || '|' || {{ spaces }} || '$', '', 'g');
        FOREACH pair SLICE 1 IN ARRAY ARRAY[['', '']{% for old, new in script.spelling.replacements %}, [{{ script.text(old) }}, {{ script.text(new) }}]{% endfor %}] LOOP
            t := replace(t, pair[1], pair[2]);
        END LOOP;
    END IF;
    RETURN {{ without_zeros(sql("t")) }};
END$$;

{% if script.alphabet %}
{{ functions(script.alphabet, script.name) }}

{% endif %}
{{ view(script, "predictions", []) }}

-- The same query again, with each class's probability.
{{ view(script, "probabilities", script.outputs) }}

COMMIT;
{% endmacro %}

{% macro emptied(script, part, outputs) %}
{% set block %}
BEGIN
    CREATE OR REPLACE VIEW {{ script.name(part) }} AS
    SELECT *, {{ script.labels[0] }} AS prediction, 0::float8 AS probability{% for name, _ in outputs %}, 0::float8 AS {{ name | name }}{% endfor %} FROM {{ script.source }};
EXCEPTION WHEN invalid_table_definition THEN
    DROP VIEW {{ script.name(part) }};
END
{% endset %}
DO {{ (block ~ "") | value }};
{% endmacro %}

{% macro view(script, part, outputs) %}
CREATE OR REPLACE VIEW {{ script.name(part) }} AS
SELECT
    source.*,
    {{ prediction(sql("scored.answer[1]"), script.labels) }},
    scored.answer[2] AS probability{% for name, _ in outputs %},
    scored.answer[{{ loop.index + 2 }}] AS {{ name | name }}{% endfor %}

FROM {{ script.source }} AS source
CROSS JOIN LATERAL (SELECT (
    {{ chain(script.steps, sql("OFFSET 0")) | indent }}
    SELECT ARRAY[{{ answer(script.sums.unnormalised, outputs) | indent(8) }}]::float8[]
    FROM {{ totalled(script.sums.unnormalised, sql("OFFSET 0")) | indent }}
    WHERE once.is_wanted
-- The first of many copies looks cheap to the planner, so JIT does not spend seconds on compiling the steps.
) AS answer, generate_series(1, 1000000) FROM (SELECT true AS is_wanted OFFSET 0) AS once LIMIT 1) AS scored;
{% endmacro %}
