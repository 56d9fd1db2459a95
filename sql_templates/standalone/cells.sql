{# From rows to cells. #}
{% from "cells/parsing.sql" import any_time, number, on_day_one %}
{% from "data/casts.sql" import time %}

{% macro cells() %}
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
