{# The tuning sample: see tuning/sample.py. #}
{% from "data/rows.sql" import draw as chance %}
{% from "planning/profile.sql" import hashed_cells %}

{# The shuffle follows a row's content, so the order of the input does not matter. #}
{% macro draw(rows, columns, classes, rates, texts) %}
{% set names = columns | map(attribute="name") | map("name") | join %}
SELECT
    nb__class, nb__place, {{ names }},
    sum(nb__weight)::DOUBLE AS nb__weight,
    hash(hash(nb__class::VARCHAR{% for column in columns %}, {{ column.name | name }}{% if column.family in ("text", "enum") %}::VARCHAR{% endif %}{% endfor %})) AS nb__shuffle,
    0{% for column in texts %} + coalesce(strlen({{ column.name | name }}::VARCHAR), 0){% endfor %} AS nb__bytes
FROM {{ rows }}
JOIN (SELECT class AS nb__class, place AS nb__place FROM {{ classes.places }}) USING (nb__class)
{% if rates | min < 1 %}
WHERE {{ chance(-2) }} < {{ rates | max }} AND {{ chance(-2) }} < ({{ rates | doubles }})[nb__place]
{% endif %}
GROUP BY nb__class, nb__place, {{ names }}
{% endmacro %}

{# (rows, text in all, whether every weight is whole, each column's distinct values and gaps) #}
{% macro variety(drawn, columns) %}
SELECT count(*), sum(nb__bytes), bool_and(nb__weight = round(nb__weight)), (
    SELECT list([distinct_values, has_gaps] ORDER BY index ASC)
    FROM (
        SELECT index, count(DISTINCT cell) AS distinct_values, (count(cell) < count(*))::BIGINT AS has_gaps
        FROM {{ hashed_cells(drawn, columns) }}
        GROUP BY index
    )
)
FROM {{ drawn }}
{% endmacro %}

{# Where most of a class's rows come once, a repeat is another observation, and one copy is held
   out. Where most are repeated or weighted, the copies would vouch for each other, and all go. #}
{% macro arrange(drawn, most_bytes, is_frequency_table, folds) %}
WITH nb__affordable AS (
    FROM {{ drawn }}
    QUALIFY sum(nb__bytes) OVER (ORDER BY nb__shuffle ASC) - nb__bytes <= {{ most_bytes }}
),
nb__by_class AS (
    SELECT nb__place, quantile_disc(nb__weight, 0.75) AS nb__usual, sum(nb__weight) AS nb__size
    FROM nb__affordable GROUP BY nb__place
),
nb__marked AS (
    SELECT
        * EXCLUDE (nb__usual, nb__size, nb__bytes),
        least(nb__weight, CASE WHEN nb__usual = 1 OR ({{ is_frequency_table }} AND nb__usual > 1) THEN 1 ELSE 4 * nb__usual END) AS nb__own,
        nb__size > nb__own * (1 + 1e-9) AS nb__has_peers
    FROM nb__affordable JOIN nb__by_class USING (nb__place)
)
SELECT
    *,
    row_number() OVER (ORDER BY nb__has_peers DESC, nb__shuffle ASC) AS nb__row,
    row_number() OVER (ORDER BY nb__place ASC, nb__shuffle ASC) % {{ folds }} AS nb__fold
FROM nb__marked
ORDER BY nb__row ASC
{% endmacro %}

{# (rows, rows with peers, the weight of an independent row, places, their weights) #}
{% macro summary(sample) %}
SELECT sum(rows), sum(judged), sum(weight) / sum(independent), list(nb__place), list(weight)
FROM (
    SELECT
        nb__place, count(*) AS rows, count(*) FILTER (nb__has_peers) AS judged,
        sum(nb__weight) AS weight, sum(nb__weight / nb__own) AS independent
    FROM {{ sample }}
    GROUP BY nb__place
)
{% endmacro %}

{% macro reweighted(sample, factors) %}
(SELECT * REPLACE (nb__weight * ({{ factors | doubles }})[nb__place] AS nb__weight) FROM {{ sample }})
{% endmacro %}

{% macro rotated(sample, by, rows) %}
(SELECT * REPLACE (CASE WHEN nb__row <= {{ rows }} THEN (nb__row - 1 + {{ rows - by }}) % {{ rows }} + 1 ELSE nb__row END AS nb__row) FROM {{ sample }})
{% endmacro %}
