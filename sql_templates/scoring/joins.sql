{# Parts that are found by a join: see `Joined` in kinds/parts.py. #}
{% from "kinds/bag.sql" import frequencies, length, tfidf, unpacked %}

{% macro name(join) %}{{ ("nb__matched_" ~ join.table) | name }}{% endmacro %}

{# Each row's known terms, with their amounts and weights. Unknown terms drop out here. #}
{% macro matched(join, table) %}
{% set rows %}nb__encoded{% endset %}
{{ name(join) }} AS {% if join.unseen is none %}NOT {% endif %}MATERIALIZED (
    SELECT nb__row, {% if join.bag.tfidf %}{{ tfidf() }} AS {% endif %}amount, weights.*
    FROM {{ frequencies(join.bag, rows, ["nb__row"]) if join.bag.tfidf else unpacked(join.bag, rows, ["nb__row"], false) }} AS terms
    JOIN {{ table }} AS weights ON terms.value = weights.value
)
{% endmacro %}

{% macro times_amount(join) %}{% if join.bag.amounts or join.bag.tfidf %} * amount{% endif %}{% endmacro %}

{# What a row's sums are multiplied by. #}
{% macro factor(join, over=none) %}
{{ join.weight }}{% if join.bag.tfidf or join.bag.normalised %} / {{ length(over) }}{% endif %}
{% endmacro %}

{# (nb__row, the part's score for each class). #}
{% macro sums(join, classes) %}
{{ ("nb__summed_" ~ join.table) | name }} AS (
{% if join.unseen is none %}
    SELECT nb__row, [
{% for place in range(1, classes + 1) %}
        sum(w{{ place }}{{ times_amount(join) }}) * {{ factor(join) }},
{% endfor %}
    ] AS {{ ("nb__" ~ join.table) | name }}
    FROM {{ name(join) }}
    GROUP BY nb__row
{% else %}
    WITH by_row AS (
        SELECT nb__row, sum(base * amount) AS base, sum(amount) AS total, {{ factor(join) }} AS factor
        FROM {{ name(join) }} GROUP BY nb__row
    ),
    by_class AS (
        SELECT nb__row, entry.place, sum(entry.lift * amount) AS lift
        FROM (SELECT nb__row, amount, unnest(lifts) AS entry FROM {{ name(join) }})
        GROUP BY ALL
    ),
    gathered AS (
        SELECT nb__row, list({'place': place, 'lift': lift}) AS lifts FROM by_class GROUP BY nb__row
    )
    SELECT nb__row, {{ from_sparse(join) }} AS {{ ("nb__" ~ join.table) | name }}
    FROM (SELECT nb__row, base, total, factor, {{ spread_out() }} AS lifts FROM by_row JOIN gathered USING (nb__row))
{% endif %}
)
{% endmacro %}

{# `lifts` as a list by place: each lift, after as many zeros as it is ahead of the one before. #}
{% macro spread_out() %}
list_transform([list_sort(lifts, 'ASC')], lambda sorted: flatten(list_transform(sorted, lambda entry, i:
            list_append(list_resize([]::DOUBLE[], entry.place - coalesce(sorted[i - 1].place, 0) - 1, 0), entry.lift))))[1]
{% endmacro %}

{% macro from_sparse(join) %}
list_transform({{ join.unseen | doubles }}, lambda unseen, place: factor * (base + total * unseen + coalesce(lifts[place], 0)))
{% endmacro %}

{# (nb__row, value, the term's contribution to each class), and a wide table's other columns. #}
{% macro by_term(join, classes) %}
{% set over %}OVER (PARTITION BY nb__row){% endset %}
WITH terms AS (
    SELECT *, {{ factor(join, over) }} AS factor
    FROM (
        SELECT nb__row, value, sum(amount) AS amount, any_value(COLUMNS(* EXCLUDE (nb__row, value, amount)))
        FROM {{ name(join) }} GROUP BY nb__row, value
    )
)
{% if join.unseen is none %}
SELECT *, [{% for place in range(1, classes + 1) %}w{{ place }} * amount * factor, {% endfor %}] AS contributions
FROM terms
{% else %}
SELECT nb__row, value, {{ from_sparse(join) }} AS contributions
FROM (SELECT nb__row, value, base, 1 AS total, factor * amount AS factor, {{ spread_out() }} AS lifts FROM terms)
{% endif %}
{% endmacro %}
