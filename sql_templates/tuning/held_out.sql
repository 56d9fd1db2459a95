{# Held-out contributions. Each query gives (candidate, row, place, x) for every place. #}
{% from "data/casts.sql" import define %}

{% macro gather(queries, classes) %}
SELECT candidate, list(x::DOUBLE ORDER BY row * {{ classes }} + place ASC) AS contributions
FROM (
{% for query in queries %}
    ({{ query }})
    {{ sep(loop, "UNION ALL") }}
{% endfor %}
) AS cells(candidate, row, place, x)
GROUP BY candidate
{% endmacro %}

{% macro preferring(first, others) %}
(FROM {{ first }} UNION ALL FROM {{ others }} ANTI JOIN {{ first }} USING (candidate))
{% endmacro %}

{% macro both(first, second) %} (FROM {{ first }} UNION ALL FROM {{ second }}) {% endmacro %}

{% macro read(sample, variables) %}
(
    SELECT
        nb__row, nb__place, nb__fold, nb__weight, nb__own,
        {{ define(variables) }}
    FROM {{ sample }}
)
{% endmacro %}

{# Both tables are in the order of nb__row. #}
{% macro keyed(sample, variables, names, earlier) %}
SELECT
{% if earlier %}
    earlier.*,
{% else %}
    nb__row, nb__place, nb__fold, nb__weight, nb__own,
{% endif %}
{% for key, name in names.items() %}
    hash({{ key }}) AS {{ name }},
{% endfor %}
FROM {{ read(sample, variables) }} AS r{% if earlier %} POSITIONAL JOIN {{ earlier }} AS earlier{% endif %}
{% endmacro %}

{# A row of the uncounted fold has no weight, and so none to leave out. #}
{% macro weights(fold) %}
nb__row AS row, nb__place AS own_place,
{% for name in ("weight", "own") %}
        {% if fold is not none %}(nb__fold <> {{ fold }})::INTEGER * {% endif %}{{ ("nb__" ~ name) | name }} AS {{ name | name }},
{% endfor %}
{% endmacro %}

{% macro places(classes) %} range(1, {{ classes + 1 }}) AS places(place) {% endmacro %}

{# The row leaves its cell but not its class's total: with both gone, the class would look
   slightly smaller to its own rows, and a weight could learn to read that. #}
{% macro levels(keyed, keys, numbers, formula, classes, rows, fold) %}
WITH rows AS NOT MATERIALIZED (SELECT {{ weights(fold) }} COLUMNS('^key') FROM {{ keyed }}),
cells AS MATERIALIZED (
    SELECT row, own_place, weight, own, candidate, hash(candidate, key) AS key
    FROM (
        SELECT
            row, own_place, weight, own,
            unnest({{ numbers | integers }}) AS candidate,
            unnest([{% for each in keys %}hash({{ each | join }}), {% endfor %}]) AS key
        FROM rows
    )
),
counts AS MATERIALIZED (
    SELECT any_value(candidate) AS candidate, key, own_place AS place, sum(weight) AS counted
    FROM cells WHERE weight > 0 GROUP BY key, own_place
),
by_value AS MATERIALIZED (SELECT any_value(candidate) AS candidate, key, sum(counted) AS n_value FROM counts GROUP BY key),
by_candidate AS (SELECT candidate, count(*) AS k FROM by_value GROUP BY candidate),
by_class AS (
    SELECT place, coalesce(sum(weight), 0) AS n_class, greatest(n_class / sum(n_class) OVER (), 1e-9) AS share
    FROM {{ places(classes) }} LEFT JOIN rows ON own_place = place
    GROUP BY place
),
asked AS (
    SELECT cells.*, k, n_value > own * (1 + 1e-9) AS seen_elsewhere
    FROM cells LEFT JOIN by_value USING (key) LEFT JOIN by_candidate ON by_candidate.candidate = cells.candidate
    WHERE row <= {{ rows }}
)
SELECT candidate, row, place, CASE WHEN seen_elsewhere THEN greatest({{ formula }}, -30) ELSE 0 END
FROM (
    SELECT
        asked.candidate, row, by_class.place, seen_elsewhere, k, n_class, share,
        greatest(coalesce(counted, 0) - CASE WHEN by_class.place = own_place THEN own ELSE 0 END, 0) AS n
    FROM asked CROSS JOIN by_class
    LEFT JOIN counts ON counts.key = asked.key AND counts.place = by_class.place
)
{% endmacro %}

{# With one variance for all classes, the log-density is (x * mean - mean^2 / 2) / variance
   plus what the classes share. #}
{% macro trends(sample, variables, trends, classes, rows, fold) %}
WITH cells AS MATERIALIZED (
    SELECT
        {{ weights(fold) }}
        unnest({{ trends | map("first") | integers }}) AS candidate,
        unnest([{% for _, feature in trends %}{{ feature.value }}, {% endfor %}]) AS number
    FROM {{ read(sample, variables) }} AS r
),
centres AS (
    SELECT candidate, sum(weight * number) / nullif(sum(weight), 0) AS centre,
        min(number) AS low, max(number) AS high
    FROM cells WHERE number IS NOT NULL AND weight > 0 GROUP BY candidate
),
-- One uncounted outlier must not be able to discredit the whole model.
centred AS NOT MATERIALIZED (
    SELECT cells.*, CASE WHEN number < low THEN low WHEN number > high THEN high ELSE number END - centre AS x
    FROM cells LEFT JOIN centres USING (candidate)
),
by_class AS MATERIALIZED (
    SELECT candidate, own_place AS place, sum(weight) AS n, sum(weight * x) AS total, sum(weight * x * x) AS square
    FROM centred WHERE x IS NOT NULL AND weight > 0 GROUP BY ALL
),
variances AS (
    SELECT candidate, nullif(sum(square - total * total / n) + sum(square) / sum(n), 0) / (sum(n) + 1) AS variance
    FROM by_class GROUP BY candidate
)
SELECT candidate, row, place, coalesce((x * mean - mean * mean / 2) / variance, 0)
FROM (
    SELECT
        centred.candidate, row, places.place, x, variance,
        CASE WHEN places.place = own_place THEN own ELSE 0 END AS out,
        CASE WHEN n > out * (1 + 1e-9) THEN (total - out * x) / (n - out) ELSE 0 END AS mean
    FROM centred CROSS JOIN {{ places(classes) }}
    LEFT JOIN by_class ON by_class.candidate = centred.candidate AND by_class.place = places.place
    LEFT JOIN variances ON variances.candidate = centred.candidate
    WHERE row <= {{ rows }}
)
{% endmacro %}
