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
    SELECT list_transform(range(1, {{ defaults | length + 1 }}), lambda c: list_transform(rows, lambda row: coalesce(row[c], 0))) AS {{ name("matrix") }}
    FROM (SELECT coalesce(list({{ spread_out(sql("lifts")) }} ORDER BY place ASC), []) AS rows FROM {{ name("common") }})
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
        places AS {{ name("places") }}, amounts AS {{ name("amounts") }}, rare AS {{ name("rare") }}
    FROM by_row
    LEFT JOIN (SELECT nb__row, list({'class_index': class_index, 'lift': lift}) AS rare FROM by_class GROUP BY nb__row) USING (nb__row)
)
{% endmacro %}

{% macro lifts(name) %} {{ spread_out(name("rare")) }} {% endmacro %}

{% macro cross_join(name) %} CROSS JOIN {{ name("matrix") }} {% endmacro %}

{% macro scores(defaults, lifts, name) %}
list_transform({{ defaults | doubles }}, lambda nb__default, nb__c: (
    {{ name("base") }} + {{ name("total") }} * nb__default + coalesce({{ lifts }}[nb__c], 0)
    + list_dot_product(list_select({{ name("matrix") }}[nb__c], coalesce({{ name("places") }}, [])), coalesce({{ name("amounts") }}, []))) / {{ name("length") }})
{% endmacro %}

{# Lifts as a list by class: each lift, after as many zeros as it is ahead of the one before. #}
{% macro spread_out(lifts) %}
list_transform([list_sort({{ lifts }}, 'ASC')], lambda nb__sorted: flatten(list_transform(nb__sorted, lambda nb__pair, nb__i:
    list_append(list_resize([]::DOUBLE[], nb__pair.class_index - coalesce(nb__sorted[nb__i - 1].class_index, 0) - 1, 0), nb__pair.lift))))[1]
{% endmacro %}
