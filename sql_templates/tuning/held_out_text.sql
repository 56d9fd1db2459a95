{# Held-out contributions of the balanced text model: of all terms, and of loyal ones. #}
{% from "sql/relations.sql" import spread_over_threads %}
{% from "kinds/bag.sql" import unpacked %}
{% from "kinds/balanced.sql" import balanced, entropy, lift, loyalty %}
{% from "tuning/held_out.sql" import places, read %}

{# Leaving a text out changes only its own class's count of each term, and so the term's loyalty. #}
{% macro terms(sample, variables, bag, scale, cell, number, rows) %}
{% set m %}m{% endset %}
{% set rest %}greatest(n - nb__own * amount, 0){% endset %}
{% set class_rest %}n_class - nb__own / amount{% endset %}
{% set m_without %}m_without{% endset %}
{% set mass %}(mass - m + m_without){% endset %}
{% set spread %}(entropy - {{ entropy(m, scale) }} + {{ entropy(m_without, scale) }}){% endset %}
{% set m_held_out %}CASE WHEN place = own_place THEN m_without ELSE pairs.m END{% endset %}
WITH terms AS MATERIALIZED (
    SELECT * REPLACE (hash(value) AS value)
    FROM {{ unpacked(bag, spread_over_threads(read(sample, variables)), ["nb__row", "nb__place", "nb__weight", "nb__own"], true) }}
),
counts AS MATERIALIZED (SELECT value, nb__place AS place, sum(nb__weight * amount) AS n FROM terms GROUP BY ALL),
by_class AS (SELECT place, sum(n) AS n_class, sum(n_class) OVER () AS n_all FROM counts GROUP BY place),
pairs AS MATERIALIZED (SELECT *, {{ balanced(cell, scale) }} AS m FROM counts JOIN by_class USING (place)),
by_value AS (
    SELECT value, sum(n) AS n_value, sum(m) AS mass, sum({{ entropy(m, scale) }}) AS entropy FROM pairs GROUP BY value
),
known AS MATERIALIZED (
    SELECT row, own_place, value, m_without, {{ loyalty(mass, spread, scale) }} AS loyalty
    FROM (
        SELECT
            nb__row AS row, nb__place AS own_place, terms.value, m, mass, entropy,
            {{ balanced(cell._replace(n=rest, n_class=class_rest), scale) }} AS m_without
        FROM terms
        JOIN pairs ON pairs.value = terms.value AND pairs.place = nb__place
        JOIN by_value ON by_value.value = terms.value
        WHERE nb__row <= {{ rows }} AND n_value > nb__own * amount * (1 + 1e-9)
    )
),
lengths AS (SELECT row, sqrt(count(*)) AS length FROM known GROUP BY row),
sums AS (
    SELECT row, place, sum(lift) AS plain, sum(lift * loyalty) AS loyal
    FROM (SELECT row, place, loyalty, {{ lift(m_held_out, scale) }} AS lift FROM known JOIN pairs USING (value))
    GROUP BY row, place
)
SELECT unnest([{{ number }}, {{ number + 1 }}]), row, place, coalesce(unnest([plain, loyal]) / length, 0)
FROM range(1, {{ rows + 1 }}) AS rows(row)
CROSS JOIN {{ places(scale.classes) }}
LEFT JOIN sums USING (row, place)
LEFT JOIN lengths USING (row)
{% endmacro %}
