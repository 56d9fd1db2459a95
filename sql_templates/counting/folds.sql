{# Rows by fold. #}
{% from "data/casts.sql" import as_text %}
{% from "data/rows.sql" import draw %}

{% macro deal(rows, folds, seed) %}
SELECT nb__row, (row_number() OVER (ORDER BY nb__class ASC, {{ draw(seed) }} ASC) % {{ folds }})::INTEGER AS nb__fold
FROM {{ rows }}
{% endmacro %}

{% macro dealt(rows, folds, seed) %}
FROM {{ rows }} JOIN ({{ deal(rows, folds, seed) }}) USING (nb__row)
{% endmacro %}

{# Blocks of rows stay whole: a group's, or else those of one time. They are shuffled, or put in
   the order of their first time, and cut into stretches of equal size. The first of a time's
   stretches is only ever trained on, and is fold -1. #}
{% macro in_blocks(rows, folds, seed, group, time) %}
{% set key = (group or time).name | name %}
WITH keyed AS (
    SELECT *, coalesce({{ as_text(key) }}, {% if group %}'nb__' || nb__row{% else %}''{% endif %}) AS nb__block FROM {{ rows }}
),
blocks AS (
    SELECT nb__block, count(*) AS size, min(nb__row) AS nb__row{% if time %}, min({{ time.name | name }}) AS first{% endif %}

    FROM keyed GROUP BY nb__block
),
ordered AS (
    SELECT nb__block, sum(size) OVER (ORDER BY {% if time %}first ASC NULLS FIRST, {% endif %}{{ draw(seed) }} ASC) - size / 2e0 AS middle, sum(size) OVER () AS total
    FROM blocks
)
SELECT keyed.* EXCLUDE (nb__block), floor({{ folds + (1 if time else 0) }} * middle / total)::INTEGER{% if time %} - 1{% endif %} AS nb__fold
FROM keyed JOIN ordered USING (nb__block)
{% endmacro %}

{% macro small_classes(rows, least_large) %}
SELECT nb__class FROM {{ rows }} GROUP BY nb__class HAVING count(*) < {{ least_large }}
{% endmacro %}

{% macro within(rows, classes) %} (FROM {{ rows }} SEMI JOIN {{ classes }} USING (nb__class)) {% endmacro %}

{% macro drawn(rows, deal, folds, seed) %}
{% set drawn %}floor({{ draw(seed) }} * {{ folds }})::INTEGER{% endset %}
{% if deal %}
(SELECT * REPLACE (coalesce(nb__fold, {{ drawn }}) AS nb__fold) FROM {{ rows }} LEFT JOIN {{ deal }} USING (nb__row))
{% else %}
(SELECT *, {{ drawn }} AS nb__fold FROM {{ rows }})
{% endif %}
{% endmacro %}

{% macro only(rows, fold) %} (SELECT * EXCLUDE (nb__fold) FROM {{ rows }} WHERE nb__fold = {{ fold }}) {% endmacro %}
{% macro training(rows, fold, in_time) %} (SELECT * EXCLUDE (nb__fold) FROM {{ rows }} WHERE nb__fold {{ sql("<" if in_time else "<>") }} {{ fold }}) {% endmacro %}
{% macro filled(rows) %} SELECT count(DISTINCT nb__fold) FROM {{ rows }} {% endmacro %}

{# A class and a fold as one number, which groups faster than a struct. #}
{% macro labels(rows) %}
SELECT nb__class, (row_number() OVER () - 1)::INTEGER AS nb__label FROM (SELECT DISTINCT nb__class FROM {{ rows }})
{% endmacro %}

{% macro tagged(rows, labels, folds) %}
(SELECT * REPLACE (nb__label * {{ folds }} + (nb__fold + {{ folds }}) % {{ folds }} AS nb__class) FROM {{ rows }} JOIN {{ labels }} USING (nb__class))
{% endmacro %}

{% macro untagged(table, labels, folds, wanted) %}
(
    SELECT tagged.* REPLACE (nb__class AS class)
    FROM {{ table }} AS tagged JOIN {{ labels }} ON nb__label = tagged.class // {{ folds }}
    WHERE list_contains({{ wanted | integers }}, tagged.class % {{ folds }})
)
{% endmacro %}
