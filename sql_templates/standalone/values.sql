{# From cells to what is counted or looked up. #}
{% from "cells/parsing.sql" import any_number, is_marker, iso, on_day_one, text_time %}
{% from "data/casts.sql" import retyped_level, time %}
{% from "kinds/binned.sql" import branch %}
{% from "kinds/categorical.sql" import spell %}
{% from "kinds/text.sql" import normalise, words %}

{# A binary search. #}
{% macro bin_among(edges, first) %}
{% set half = edges | length // 2 %}
{{ branch(sql("number"), edges[half], bin_among(edges[:half], first), bin_among(edges[half + 1:], first + half + 1)) if edges else first }}
{% endmacro %}

{% macro values(rules) %}
{% set cell, name, is_gap = sql("cell"), sql("name"), sql("nb__is_gap(cell)") %}
{% set moment %}CASE WHEN type = 'TIME' THEN {{ on_day_one(sql("try_cast(cell AS TIME)")) }} ELSE nb__iso_time(cell) END{% endset %}
CREATE OR REPLACE MACRO nb__is_gap(cell) AS
{{ is_marker(cell, ([none] + rules.markers | list) | texts, true) }};

CREATE OR REPLACE MACRO nb__iso_time(cell) AS
{{ iso(cell) }};

-- A number or a time that arrives as text.
CREATE OR REPLACE MACRO nb__parsed(cell, name, type, family) AS CASE
    WHEN cell IS NULL THEN NULL
    WHEN family = 'time' THEN {{ time(text_time(moment, cell, is_gap, name), "epoch") }}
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

-- A cell becomes a level or its words (`value`), a `bin`, or a number for a Gaussian (`x`). A gap has none.
CREATE OR REPLACE MACRO nb__values(nb__table, nb__features) AS TABLE
WITH nb__kinds AS MATERIALIZED (
    SELECT
        place, position, kind, name, type, family, given,
        kind = 'categorical' AS is_level, kind = 'binned' AS is_binned, kind = 'gaussian' AS is_gaussian,
        family IN ('text', 'enum') AND given <> 'float' OR family IN ('integer', 'boolean') AND given = family AS is_spelt_alike,
{% for edge in rules.edges %}
        coalesce(edges[{{ loop.index }}], 'inf') AS {{ edge }}{{ sep(loop) }}
{% endfor %}
    FROM query_table(nb__features) WHERE kind NOT IN ('target', 'left out')
),
nb__read AS (
    SELECT
        *,
        CASE WHEN is_level THEN NULL ELSE coalesce(x, nb__parsed(cell, name, type, family)) END AS number,
        CASE WHEN NOT is_level THEN NULL WHEN is_spelt_alike THEN cell ELSE nb__level(cell, family, given) END AS level
    FROM query_table(nb__table) JOIN nb__kinds USING (place) WHERE kind <> 'text'
),
nb__texts AS (
    SELECT nb__row, label, n, position, kind, is_level, nb__normalised(cell) AS normalised
    FROM query_table(nb__table) JOIN nb__kinds USING (place) WHERE kind = 'text'
)
SELECT
    nb__row, label, n, position, kind, is_level, level COLLATE C AS value,
    CASE WHEN is_binned AND number IS NOT NULL THEN
        {{ bin_among(rules.edges, 1) | indent(8) }}
    END AS bin,
    CASE WHEN is_gaussian THEN number END AS x
FROM nb__read
UNION ALL BY NAME
SELECT * EXCLUDE (normalised, word), word COLLATE C AS value
FROM (SELECT *, unnest(nb__words(normalised)) AS word FROM nb__texts) WHERE strlen(word) > 0;
{% endmacro %}
