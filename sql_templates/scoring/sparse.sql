{# Sums over a sparse table: weight = base + unseen[place] + lift. A row's scores stay sparse
   until after the last join, so that memory does not follow rows times classes. #}

{% macro cte(join, step) %}{{ ("nb__" ~ step ~ "_" ~ join.table) | name }}{% endmacro %}
{% macro column(join) %}{{ ("nb__" ~ join.table) | name }}{% endmacro %}

{# The lifts of rare terms are grouped by class. Those of terms found in many classes would make
   too many groups, so they form a small dense matrix, by place and then by `id`. #}
{% macro sums(join, classes, factor) %}
{% set is_common %}len(lifts) * 8 > {{ classes }}{% endset %}
{{ cte(join, "common") }} AS MATERIALIZED (
    SELECT value, row_number() OVER () AS id, lifts
    FROM {{ cte(join, "weights") }} JOIN (SELECT DISTINCT value FROM {{ cte(join, "matched") }}) USING (value)
    WHERE {{ is_common }}
),
{{ cte(join, "matrix") }} AS (
    SELECT list_transform(range(1, {{ classes + 1 }}), lambda place: list_transform(rows, lambda row: coalesce(row[place], 0))) AS {{ cte(join, "matrix") }}
    FROM (SELECT coalesce(list({{ spread_out("lifts" | name) }} ORDER BY id ASC), []) AS rows FROM {{ cte(join, "common") }})
),
{{ cte(join, "summed") }} AS (
    WITH by_row AS (
        SELECT
            nb__row, sum(base * amount) AS base, sum(amount) AS total, {{ factor }} AS factor,
            list({'id': id, 'amount': amount::DOUBLE}) FILTER (id IS NOT NULL) AS common
        FROM {{ cte(join, "matched") }} LEFT JOIN (SELECT value, id FROM {{ cte(join, "common") }}) USING (value)
        GROUP BY nb__row
    ),
    by_class AS (
        SELECT nb__row, entry.place, sum(entry.lift * amount) AS lift
        FROM (
            SELECT nb__row, amount, unnest(lifts) AS entry
            FROM {{ cte(join, "matched") }} JOIN (SELECT value, lifts FROM {{ cte(join, "weights") }} WHERE NOT {{ is_common }}) USING (value)
        )
        GROUP BY ALL
    ),
    gathered AS (
        SELECT nb__row, list({'place': place, 'lift': lift}) AS lifts FROM by_class GROUP BY nb__row
    )
    SELECT nb__row, struct_pack(base, total, factor, common, lifts) AS {{ column(join) }}
    FROM by_row LEFT JOIN gathered USING (nb__row)
)
{% endmacro %}

{# Plain columns first, because a lambda reads a struct's fields slowly. #}
{% macro unpacked(join) %}
{% set row = column(join) %}
{% set lifts %}{{ row }}.lifts{% endset %}
{% for field in ("base", "total", "factor") %}
        {{ row }}.{{ field | name }} AS {{ cte(join, field) }},
{% endfor %}
        list_transform(coalesce({{ row }}.common, []), lambda nb__term: nb__term.id) AS {{ cte(join, "ids") }},
        list_transform(coalesce({{ row }}.common, []), lambda nb__term: nb__term.amount) AS {{ cte(join, "amounts") }},
        {{ spread_out(lifts) }} AS {{ cte(join, "lifts") }},
{% endmacro %}

{% macro scores(join) %}
list_transform({{ join.unseen | doubles }}, lambda nb__unseen, nb__place: {{ cte(join, "factor") }} * (
        {{ cte(join, "base") }} + {{ cte(join, "total") }} * nb__unseen + coalesce({{ cte(join, "lifts") }}[nb__place], 0)
        + list_dot_product(list_select({{ cte(join, "matrix") }}[nb__place], {{ cte(join, "ids") }}), {{ cte(join, "amounts") }})))
{% endmacro %}

{# Lifts as a list by place: each lift, after as many zeros as it is ahead of the one before. #}
{% macro spread_out(lifts) %}
list_transform([list_sort({{ lifts }}, 'ASC')], lambda nb__sorted: flatten(list_transform(nb__sorted, lambda nb__entry, nb__i:
            list_append(list_resize([]::DOUBLE[], nb__entry.place - coalesce(nb__sorted[nb__i - 1].place, 0) - 1, 0), nb__entry.lift))))[1]
{% endmacro %}

{% macro by_term(join) %}
SELECT nb__row, value, list_transform({{ join.unseen | doubles }}, lambda unseen, place:
    factor * amount * (base + unseen + coalesce(lifts[place], 0))) AS contributions
FROM terms JOIN (
    SELECT value, {{ spread_out("lifts" | name) }} AS lifts FROM {{ cte(join, "weights") }} SEMI JOIN terms USING (value)
) USING (value)
{% endmacro %}
