{# A bag's sums over very many classes: log_p = default(class) + base(term) + lift(term, class),
   where most lifts are 0. A row's scores stay sparse until after the last join, so that memory
   does not follow rows times classes. #}
{% from "kinds/categorical.sql" import key %}
{% from "scoring/vocabulary.sql" import length, matched %}

{# The lifts of rare terms are grouped by class. Those of terms found in many classes would make
   too many groups, so they form a small dense matrix, by class and then by `place`. #}
{% macro sums(by_value, bag, rows, defaults, name, correlated) %}
{% set is_common %}len(lifts) * 32 > {{ defaults | length }}{% endset %}
{% set lifted %}
(
    SELECT
        {{ key() if bag.by_spelling else sql("value") }} AS key, coalesce('=' || key, '') AS id, idf, base,
        list_filter(list_transform(classes, lambda c, i: {'class_index': c, 'lift': log_ps[i] - base - ({{ defaults | doubles }})[c]}),
            lambda pair: pair.class_index IS NOT NULL) AS lifts
    FROM (
        {{ by_value | indent(8) }}
    )
)
{% endset %}
{% set vocabulary = lifted if correlated else name("vocabulary") %}
{% set terms %}(SELECT id, key, idf, base FROM {{ vocabulary }}){% endset %}
{% if not correlated %}{{ vocabulary }} AS MATERIALIZED {{ lifted }}, {% endif %}
{{ name("matched") }} AS MATERIALIZED (
    {{ matched(bag, rows, terms) | indent }}
), {{ name("common") }} AS MATERIALIZED (
    SELECT id, row_number() OVER () AS place, lifts
    FROM {{ vocabulary }} JOIN (SELECT DISTINCT id FROM {{ name("matched") }}) USING (id)
    WHERE {{ is_common }}
), {{ name("matrix") }} AS (
    SELECT list_transform({{ defaults | doubles }}, lambda log_p, c: {'log_p': log_p, 'lifts': list_transform(rows, lambda row: coalesce(row[c + 1], 0))}) AS {{ name("matrix") }}
    FROM (SELECT coalesce(list({{ spread_out(runs(sql("lifts"))) }} ORDER BY place ASC), []) AS rows FROM {{ name("common") }})
), {{ name("summed") }} AS (
    WITH by_row AS (
        SELECT
            nb__row, sum(base * amount) AS base, sum(amount) AS total, {{ length(bag) }} AS length,
            list(place) FILTER (place IS NOT NULL) AS places, list(amount) FILTER (place IS NOT NULL) AS amounts
        FROM {{ name("matched") }} LEFT JOIN (SELECT id, place FROM {{ name("common") }}) USING (id)
        GROUP BY nb__row
    ),
    by_class AS (
        SELECT nb__row, pair.class_index, sum(pair.lift * amount) AS lift
        FROM (
            SELECT nb__row, amount, unnest(lifts) AS pair
            FROM {{ name("matched") }} JOIN (SELECT id, lifts FROM {{ vocabulary }} WHERE NOT {{ is_common }}) USING (id)
        )
        GROUP BY ALL
    )
    SELECT
        nb__row, base AS {{ name("base") }}, total AS {{ name("total") }}, length AS {{ name("length") }},
        coalesce(places, []) AS {{ name("places") }}, coalesce(amounts, []) AS {{ name("amounts") }}, {{ runs(sql("rare")) | indent(8) }} AS {{ name("rare") }}
    FROM by_row
    LEFT JOIN (SELECT nb__row, list({'class_index': class_index, 'lift': lift}) AS rare FROM by_class GROUP BY nb__row) USING (nb__row)
)
{% endmacro %}

{% macro lifts(name) %} {{ spread_out(name("rare")) }} {% endmacro %}

{% macro cross_join(name) %} CROSS JOIN {{ name("matrix") }} {% endmacro %}

{% macro scores(lifts, name) %}
list_transform({{ name("matrix") }}, lambda nb__own, nb__c: (
    {{ name("base") }} + {{ name("total") }} * nb__own.log_p + coalesce({{ lifts }}[nb__c + 1], 0)
    + list_dot_product(list_transform({{ name("places") }}, lambda nb__place: nb__own.lifts[nb__place]), {{ name("amounts") }})) / {{ name("length") }})
{% endmacro %}

{# Lifts in the order of their classes, after one for class 0. Each says how far off the next is. #}
{% macro runs(lifts) %}
list_transform([list_sort(list_prepend({'class_index': 0, 'lift': 0e0}, {{ lifts }}), 'ASC')], lambda nb__sorted: list_transform(nb__sorted, lambda nb__pair, nb__i:
    {'lift': nb__pair.lift, 'length': coalesce(nb__sorted[nb__i + 1].class_index - nb__pair.class_index, 1)}))[1]
{% endmacro %}

{# A list by class, from class 0, with zeros between the lifts. #}
{% macro spread_out(runs) %} flatten(list_transform({{ runs }}, lambda nb__run: list_resize([nb__run.lift], nb__run.length, 0))) {% endmacro %}
