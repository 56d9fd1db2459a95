{# Rows become (feature, value, class, n). Only observed pairs are kept. #}
{% from "kinds/bag.sql" import frequencies, length, tfidf, unpacked %}
{% from "kinds/events.sql" import distinct %}
{% from "kinds/vocabulary.sql" import idf as idf_of, idf_of_value %}

{% macro n(weighted) %}{% if weighted %}fsum(nb__weight){% else %}count(*){% endif %}{% endmacro %}

{% macro classes(rows) %}
SELECT nb__class AS class, fsum(nb__weight) AS n FROM {{ rows }} GROUP BY nb__class
{% endmacro %}

{# `keys` maps each key's expression to the name it goes by. #}
{% macro keyed(rows, keys) %}
keyed AS (
    SELECT
        nb__class, nb__weight,
{% for expression, name in keys.items() %}
        {{ expression }} AS {{ name }},
{% endfor %}
    FROM {{ rows }} AS r
)
{% endmacro %}

{% macro is_counted(tallies) %}
value IS NOT NULL OR list_contains({{ tallies | selectattr("keep_missing") | map(attribute="feature") | texts }}, feature)
{% endmacro %}

{# Groups on the raw keys, and spells each group once. Different keys may be spelt alike. #}
{% macro levels_by_sets(rows, tallies, keys, weighted) %}
WITH {{ keyed(rows, keys) }},
grouped AS (
    SELECT
        CASE GROUPING({{ keys.values() | join }})
{% for tally in tallies %}
            WHEN {{ tally.grouping(keys) }}
            THEN {'feature': {{ tally.feature | value }}, 'value': {{ tally.spell(*tally.named(keys)) }}}
{% endfor %}
        END AS cell,
        nb__class, {{ n(weighted) }} AS n
    FROM keyed
    GROUP BY GROUPING SETS (
{% for tally in tallies %}
        (nb__class, {{ tally.named(keys) | join }}){{ sep(loop) }}
{% endfor %}
    )
)
SELECT cell.feature AS feature, cell.value AS value, nb__class, sum(n)
FROM grouped
WHERE {{ is_counted(tallies) }}
GROUP BY ALL
{% endmacro %}

{% macro levels_unpivoted(rows, tallies, keys, weighted) %}
WITH {{ keyed(rows, keys) }},
cells AS (
    SELECT
        nb__class, nb__weight,
        unnest({{ tallies | map(attribute="feature") | texts }}) AS feature,
        unnest([
{% for tally in tallies %}
            {{ tally.spell(*tally.named(keys)) }},
{% endfor %}
        ]) AS value
    FROM keyed
)
SELECT feature, value, nb__class, {{ n(weighted) }}
FROM cells
WHERE {{ is_counted(tallies) }}
GROUP BY feature, value, nb__class
{% endmacro %}

{% macro totals(rows, tallies) %}
WITH summed AS (
    SELECT nb__class, [
{% for tally in tallies %}
        sum(nb__weight * {{ tally.amount }}),
{% endfor %}
    ] AS sums
    FROM {{ rows }} AS r
    GROUP BY nb__class
)
FROM (
    SELECT
        unnest({{ tallies | map(attribute="feature") | texts }}),
        unnest({{ tallies | map(attribute="value") | texts }}),
        nb__class, unnest(sums) AS n
    FROM summed
)
WHERE n > 0
{% endmacro %}

{% macro terms(tally, rows, weighted) %}
{% set whole_numbers = not (weighted or tally.bag.amounts or tally.bag.normalised) %}
SELECT
    {{ tally.feature | value }}, value::VARCHAR, nb__class,
    {% if whole_numbers %}count(*){% else %}sum(nb__weight * amount){% endif %} AS n
FROM {{ unpacked(tally.bag, rows, ["nb__class", "nb__weight"], true) }}
GROUP BY value, nb__class
HAVING n > 0 AND value::VARCHAR IS DISTINCT FROM ''
{% endmacro %}

{% macro tfidf_terms(tally, rows, idf) %}
{% set idf = idf_of(idf, tally.feature) %}
WITH weighed AS MATERIALIZED (
    SELECT nb__row, nb__class, nb__weight, value, {{ tfidf() }} AS amount
    FROM (
        SELECT frequencies.*, {{ idf_of_value(idf) }} AS idf
        FROM {{ frequencies(tally.bag, rows, ["nb__row", "nb__class", "nb__weight"]) }} AS frequencies
        LEFT JOIN {{ idf }} AS listed USING (value)
    )
    WHERE idf IS NOT NULL AND amount > 0
),
lengths AS (SELECT nb__row, {{ length() }} AS length FROM weighed GROUP BY nb__row)
SELECT {{ tally.feature | value }}, value, nb__class, sum(nb__weight * amount / length)
FROM weighed JOIN lengths USING (nb__row)
GROUP BY value, nb__class
{% endmacro %}

{# idf = 1 + ln((1 + rows) / (1 + rows with the word)). Unlisted words count as seen once, or,
   under a minimum count, not at all. #}
{% macro idf(tally, rows, examples) %}
(
    WITH seen AS (
        SELECT value, sum(nb__weight) AS documents
        FROM {{ unpacked(tally.bag.then(distinct()), rows, ["nb__weight"], false) }}
        WHERE value <> ''
        GROUP BY value
        HAVING {% if tally.min_count > 1 %}documents >= {{ tally.min_count }}{% else %}documents <> 1
        UNION ALL
        SELECT NULL, 1{% endif %}

    )
    SELECT
        {{ tally.feature | value }} AS feature, value,
        1 + ln((1 + (SELECT sum(nb__weight) FROM {{ examples }})) / (1 + documents)) AS idf
    FROM seen
)
{% endmacro %}

{% macro no_idf() %}
(SELECT NULL::VARCHAR AS feature, NULL::VARCHAR AS value, NULL::DOUBLE AS idf LIMIT 0)
{% endmacro %}

{% macro no_counts(classes) %}
SELECT NULL::VARCHAR AS feature, NULL::VARCHAR AS value, class, n FROM {{ classes }} LIMIT 0
{% endmacro %}

{% macro insert(table, query) %}
INSERT INTO {{ table }}
{{ query }}
{% endmacro %}

{% macro union(queries) %} ({{ queries | join(")\nUNION ALL\n(") }}) {% endmacro %}
