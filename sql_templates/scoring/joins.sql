{# Parts that are found by a join: see `Joined` in kinds/parts.py. #}
{% from "kinds/bag.sql" import frequencies, length, tfidf, unpacked %}
{% from "scoring/sparse.sql" import column, cte %}
{% import "scoring/sparse.sql" as sparse %}

{# Each row's known terms, with their amounts and weights. Unknown terms drop out here. #}
{% macro matched(join, table) %}
{% set rows %}nb__encoded{% endset %}
{{ cte(join, "weights") }} AS NOT MATERIALIZED (FROM {{ table }}),
{{ cte(join, "matched") }} AS {% if join.unseen is none %}NOT {% endif %}MATERIALIZED (
    SELECT nb__row, {% if join.bag.tfidf %}{{ tfidf() }} AS {% endif %}amount, weights.*{% if join.unseen is not none %} EXCLUDE (lifts){% endif %}

    FROM {{ frequencies(join.bag, rows, ["nb__row"]) if join.bag.tfidf else unpacked(join.bag, rows, ["nb__row"], false) }} AS terms
    JOIN {{ cte(join, "weights") }} AS weights ON terms.value = weights.value
)
{% endmacro %}

{% macro times_amount(join) %}{% if join.bag.amounts or join.bag.tfidf %} * amount{% endif %}{% endmacro %}

{# What a row's sums are multiplied by. #}
{% macro factor(join, over=none) %}
{{ join.weight }}{% if join.bag.tfidf or join.bag.normalised %} / {{ length(over) }}{% endif %}
{% endmacro %}

{# CTEs that end in `summed`: (nb__row, the part's score for each class, or what makes it). #}
{% macro sums(join, classes) %}
{% if join.unseen is none %}
{{ cte(join, "summed") }} AS (
    SELECT nb__row, [
{% for place in range(1, classes + 1) %}
        sum(w{{ place }}{{ times_amount(join) }}) * {{ factor(join) }},
{% endfor %}
    ] AS {{ column(join) }}
    FROM {{ cte(join, "matched") }}
    GROUP BY nb__row
)
{% else %}
{{ sparse.sums(join, classes, factor(join)) }}
{% endif %}
{% endmacro %}

{# The rows with each part's scores as a list. The matrices come in last, outside the subquery:
   any earlier, DuckDB copies them for every row. #}
{% macro joined(joins) %}
{% set sparse_joins = joins | rejectattr("unseen", "none") | list %}
{% set rows %}
FROM nb__encoded
{% for join in joins %}
    LEFT JOIN {{ cte(join, "summed") }} USING (nb__row)
{% endfor %}
{% endset %}
{% if sparse_joins %}
SELECT * REPLACE ({% for join in sparse_joins %}{{ sparse.scores(join) }} AS {{ column(join) }}{{ sep(loop) }}{% endfor %})
    FROM (
        SELECT
        *,
{% for join in sparse_joins %}
        {{ sparse.unpacked(join) }}
{% endfor %}
        {{ rows }}
    ){% for join in sparse_joins %} CROSS JOIN {{ cte(join, "matrix") }}{% endfor %}

{% else %}
{{ rows }}
{% endif %}
{% endmacro %}

{# (nb__row, value, the term's contribution to each class), and a wide table's other columns. #}
{% macro by_term(join, classes) %}
{% set over %}OVER (PARTITION BY nb__row){% endset %}
WITH terms AS (
    SELECT *, {{ factor(join, over) }} AS factor
    FROM (
        SELECT nb__row, value, sum(amount) AS amount, any_value(COLUMNS(* EXCLUDE (nb__row, value, amount)))
        FROM {{ cte(join, "matched") }} GROUP BY nb__row, value
    )
)
{% if join.unseen is none %}
SELECT *, [{% for place in range(1, classes + 1) %}w{{ place }} * amount * factor, {% endfor %}] AS contributions
FROM terms
{% else %}
{{ sparse.by_term(join) }}
{% endif %}
{% endmacro %}
