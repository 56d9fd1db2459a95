{# Rows become (feature, value, class, n). Only observed pairs are kept.
   `asked` lists (feature, aggregate). #}
{% from "data/casts.sql" import define %}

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
        {{ expression | indent(8) }} AS {{ name }},
{% endfor %}
    FROM {{ rows | indent }} AS r
)
{% endmacro %}

{# Groups on the raw keys, and spells each group once. Different keys may be spelt alike. #}
{% macro levels_by_sets(rows, asked, keys, with_gaps, weighted) %}
WITH {{ keyed(rows, keys) }},
grouped AS (
    SELECT
        CASE GROUPING({{ keys.values() | join }})
{% for feature, levels in asked %}
            WHEN {{ levels.grouping(keys) }} THEN [{{ feature.name | value }}, {{ levels.spelt(keys) }}]
{% endfor %}
        END AS cell,
        nb__class, {{ n(weighted) }} AS n
    FROM keyed
    GROUP BY GROUPING SETS (
{% for _, levels in asked %}
        (nb__class{% for key in levels.keys %}, {{ keys[key] }}{% endfor %}){{ sep(loop) }}
{% endfor %}
    )
)
SELECT cell[1] COLLATE C AS feature, cell[2] COLLATE C AS value, nb__class, sum(n)
FROM grouped
WHERE value IS NOT NULL OR list_contains({{ with_gaps | texts }}, feature)
GROUP BY ALL
{% endmacro %}

{% macro levels_unpivoted(rows, asked, keys, with_gaps, weighted) %}
WITH {{ keyed(rows, keys) }},
cells AS (
    SELECT
        nb__class, nb__weight,
        unnest({{ asked | map(attribute="0.name") | texts }}) COLLATE C AS feature,
        unnest([
{% for _, levels in asked %}
            {{ levels.spelt(keys) }},
{% endfor %}
        ]) COLLATE C AS value
    FROM keyed
)
SELECT feature, value, nb__class, {{ n(weighted) }}
FROM cells
WHERE value IS NOT NULL OR list_contains({{ with_gaps | texts }}, feature)
GROUP BY feature, value, nb__class
{% endmacro %}

{# `features` and `values` are by leaf. #}
{% macro leaves(rows, found, walk, features, values, weighted) %}
WITH asked AS (
    SELECT
        nb__class, nb__weight, {{ walk.cells }} AS cells,
{% for name, constant in walk.forks.items() %}
        {{ constant }} AS {{ name | name }},
{% endfor %}
    FROM (SELECT *, {{ define(found) }} FROM {{ rows | indent }} AS r) AS r
),
leaves AS (
    SELECT nb__class, nb__weight, unnest({{ walk.leaves(sql("cells"), walk.forks | map("name") | list) | indent }}) AS leaf
    FROM asked
)
SELECT feature, value, nb__class, n
FROM (SELECT leaf, nb__class, {{ n(weighted) }} AS n FROM leaves GROUP BY leaf, nb__class)
JOIN (SELECT unnest({{ features | texts }}) AS feature, unnest({{ values | texts }}) AS value, unnest(range(1, {{ values | length + 1 }})) AS leaf) USING (leaf)
WHERE feature IS NOT NULL
{% endmacro %}

{% macro amounts(lanes) %}
FROM (
{% for rows, factors, asked in lanes %}
    SELECT
        unnest({{ asked | map(attribute="0.name") | texts }}), unnest({{ asked | map(attribute="1.value") | texts }}), nb__class,
        unnest([
{% for _, each in asked %}
            sum(nb__weight * {{ each.amount }}),
{% endfor %}
        ]) AS n
    FROM {% if factors %}(SELECT *, {{ define(factors) }} FROM {{ rows | indent }} AS r){% else %}{{ rows | indent }}{% endif %} AS r
    GROUP BY nb__class
    {{ sep(loop, "UNION ALL") }}
{% endfor %}
)
WHERE n > 0
{% endmacro %}

{% macro no_counts(classes) %}
SELECT '' COLLATE C AS feature, '' COLLATE C AS value, class, n FROM {{ classes }} LIMIT 0
{% endmacro %}

{% macro insert(table, queries) %}
INSERT INTO {{ table }}
({{ queries | join(")\nUNION ALL\n(") }})
{% endmacro %}
