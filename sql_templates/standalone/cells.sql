{# From rows to cells, and from cells to what is counted or looked up. #}
{% from "cells/parsing.sql" import any_number, any_time, is_marker, iso, number, on_day_one, text_time %}
{% from "data/casts.sql" import retyped_level, time %}
{% from "kinds/binned.sql" import compare_each %}
{% from "kinds/categorical.sql" import spell %}
{% from "kinds/text.sql" import normalise, words %}

{% macro cells(rules) %}
{% set cell = sql("cell") %}
{% set clock %}CASE WHEN typeof(cell) = 'TIME' THEN {{ on_day_one(sql("try_cast(cell AS TIME)")) }} END{% endset %}
CREATE OR REPLACE MACRO nb__as_seconds(cell) AS
{{ time(any_time(cell, clock), "epoch") }};

CREATE OR REPLACE MACRO nb__is_among(name, names) AS list_position(names, name::VARCHAR COLLATE C) > 0;

-- Each row becomes a cell for each column, with a number or a text, beside the text of its label.
CREATE OR REPLACE MACRO nb__cells(nb__table, nb__features) AS TABLE
WITH nb__forms AS MATERIALIZED (
    SELECT
        list(name) FILTER (is_measured AND given <> 'time') AS nb__numbers,
        list(name) FILTER (is_measured AND given = 'time') AS nb__times,
        list(name) FILTER (NOT is_measured) AS nb__texts,
        any_value(place) FILTER (kind = 'target') AS nb__target
    FROM (
        SELECT *, kind IN ('binned', 'gaussian') AND given IN ('integer', 'float', 'boolean', 'time') AS is_measured
        FROM query_table(nb__features) WHERE kind <> 'left out'
    )
),
nb__packed AS (
    SELECT
        nb__row, nb__target,
        [UNPACK(CASE
            WHEN nb__is_among(alias(COLUMNS(nb__r.*)), nb__numbers) THEN try_cast(COLUMNS(nb__r.*) AS DOUBLE)
            WHEN nb__is_among(alias(COLUMNS(nb__r.*)), nb__times) THEN nb__as_seconds(COLUMNS(nb__r.*))
        END)] AS numbers,
        [UNPACK(CASE WHEN nb__is_among(alias(COLUMNS(nb__r.*)), nb__texts) THEN nb__as_text(COLUMNS(nb__r.*)) END)] AS texts
    FROM query_table(nb__table) AS nb__r, nb__forms
)
SELECT nb__row, label, 1 AS n, place, {{ number(sql("x")) }} AS x, cell COLLATE C AS cell
FROM (
    SELECT
        nb__row, texts[nb__target] COLLATE C AS label,
        generate_subscripts(texts, 1) AS place, unnest(numbers) AS x, unnest(texts) AS cell
    FROM nb__packed
);
{% endmacro %}

{% macro values(rules) %}
{% set cell, name, is_gap = sql("cell"), sql("name"), sql("nb__is_gap(cell)") %}
CREATE OR REPLACE MACRO nb__is_gap(cell) AS
{{ is_marker(cell, rules.markers, true) }};

CREATE OR REPLACE MACRO nb__iso_time(cell) AS
{{ iso(cell) }};

-- A number or a time that arrives as text.
CREATE OR REPLACE MACRO nb__parsed(cell, name, family) AS CASE
    WHEN cell IS NULL THEN NULL
    WHEN family = 'time' THEN {{ time(text_time(sql("nb__iso_time(cell)"), cell, is_gap, name), "epoch") }}
    ELSE {{ any_number(cell, none, is_gap, name) }}
END;

-- A level that is not plain text: 7 and 7.0 are one. `family` is the column's in training, and `given` is its family now.
CREATE OR REPLACE MACRO nb__level(cell, family, given) AS CASE
    WHEN given = 'boolean' AND family IN ('integer', 'float') THEN {{ retyped_level(sql("cell::BOOLEAN"), "integer", "boolean") }}
    WHEN family = 'boolean' THEN {{ retyped_level(spell(cell, false), "boolean", "text") }}
    ELSE {{ spell(cell, false) }}
END;

CREATE OR REPLACE MACRO nb__normalised(cell) AS
{{ normalise(cell, true, true) }};

CREATE OR REPLACE MACRO nb__words(cell) AS
{{ words(cell, false, true) }};

-- A cell becomes a level or its words (`value`), a `bin`, or a number for a Gaussian (`x`). A gap becomes nothing.
CREATE OR REPLACE MACRO nb__values(nb__table, nb__features) AS TABLE
WITH nb__kinds AS MATERIALIZED (
    SELECT
        place, position, kind, name, family, given,
        kind = 'categorical' AS is_level, kind = 'text' AS is_text, kind = 'binned' AS is_binned, kind = 'gaussian' AS is_gaussian,
        family IN ('text', 'enum') AND given <> 'float' OR family IN ('integer', 'boolean') AND given = family AS is_spelt_alike,
{% for edge in rules.edges %}
        coalesce(edges[{{ loop.index }}], 'inf') AS {{ edge }}{{ sep(loop) }}
{% endfor %}
    FROM query_table(nb__features) WHERE kind NOT IN ('target', 'left out')
),
nb__read AS (
    SELECT
        *,
        CASE WHEN x IS NOT NULL THEN x WHEN is_binned OR is_gaussian THEN nb__parsed(cell, name, family) END AS number,
        CASE WHEN is_text THEN nb__normalised(cell) WHEN is_level AND is_spelt_alike THEN cell WHEN is_level THEN nb__level(cell, family, given) END AS spelt
    FROM query_table(nb__table) JOIN nb__kinds USING (place)
),
nb__split AS (
    SELECT
        nb__row, label, n, position, kind, is_level,
        CASE WHEN is_gaussian THEN number END AS x,
        CASE WHEN is_binned THEN {{ compare_each(sql("number"), rules.edges) }} END AS bin,
        unnest(CASE WHEN is_text THEN list_filter(nb__words(spelt), lambda word: strlen(word) > 0) ELSE [spelt] END) AS value
    FROM nb__read
    WHERE number IS NOT NULL OR spelt IS NOT NULL
)
SELECT * REPLACE (value COLLATE C AS value) FROM nb__split;
{% endmacro %}
