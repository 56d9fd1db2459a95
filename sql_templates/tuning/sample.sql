{# The tuning sample: see tuning/drawing.py. #}
{% from "data/casts.sql" import define %}

{# A hash follows the collation of any text inside, and the order of an enum's members. The text
   of a zoned time follows the caller's TimeZone. NaN and NULL are the same gap. A sparse
   matrix's row holds only numbers. #}
{% macro content(column) %}
{% set as_it_is = column.family in ("integer", "float", "boolean", "time") or "WITH TIME ZONE" in column.type or "nb__key" in column.type %}
{% if column.type in ("FLOAT", "DOUBLE") %}
nullif({{ column.name | name }}, 'nan'::{{ sql("FLOAT" if column.type == "FLOAT" else "DOUBLE") }})
{% else %}
{{ column.name | name }}{% if not as_it_is %}::VARCHAR COLLATE C{% endif %}
{% endif %}
{% endmacro %}

{# The rows, each with a uniform number u that follows its content, if that is under their class's `reach`. #}
{% macro within_reach(rows, columns, kept, class_indexes, reach) %}
(
    FROM (
        SELECT
            nb__row, nb__weight, nb__class, nb__index, {% for column in kept %}{{ column.name | name }}, {% endfor %}

            hash(nb__class{% for column in columns %}, {{ content(column) }}{% endfor %}) AS nb__content,
            ((hash(nb__content) >> 11)::DOUBLE + 1) / 9007199254740992 AS nb__u
        FROM {{ rows }} AS nb__rows
        JOIN (SELECT class AS nb__class, class_index AS nb__index FROM {{ class_indexes }}) USING (nb__class)
    )
    WHERE nb__u <= ({{ reach | doubles }})[nb__index]
)
{% endmacro %}

{% macro distinct(rows) %}
(
    SELECT nb__content, any_value(nb__u) AS nb__u, any_value(nb__index) AS nb__index, min(nb__row) AS nb__row, sum(nb__weight)::DOUBLE AS nb__weight
    FROM {{ rows }}
    GROUP BY nb__content
)
{% endmacro %}

{% macro weights_by_class(distinct) %}
SELECT sum(nb__weight), max(nb__weight) FROM {{ distinct }} GROUP BY nb__index ORDER BY nb__index ASC
{% endmacro %}

{# Priority sampling (Duffield, Lund and Thorup): the distinct rows with the largest weight / u.
   Neither order nor copying changes the draw. #}
{% macro draw(rows, distinct, columns, boosts, texts, most_rows, most_bytes) %}
WITH nb__drawn AS (
    SELECT nb__row, nb__weight, nb__content, nb__index, nb__weight * ({{ boosts | doubles }})[nb__index] / nb__u AS nb__priority
    FROM {{ distinct }}
    ORDER BY nb__priority DESC NULLS LAST, nb__content ASC NULLS LAST
    LIMIT {{ most_rows }}
)
SELECT
    nb__drawn.*, nb__class,
    {% for column in columns %}{{ column.name | name }}, {% endfor %}

    count(*) OVER () AS nb__offered
FROM {{ rows }} AS nb__rows JOIN nb__drawn USING (nb__row)
{% if texts %}
QUALIFY coalesce(sum(0{% for column in texts %} + coalesce(strlen({{ column.name | name }}::VARCHAR), 0){% endfor %}) OVER (
    ORDER BY nb__priority DESC NULLS LAST, nb__content ASC NULLS LAST
    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) <= {{ most_bytes }}
{% endif %}
{% endmacro %}

{# Each row's bookkeeping, then its cells: numbers, spelt levels, and hashes that a double holds. #}
{% macro fetch(drawn, variables, values, hashed) %}
SELECT
    nb__row, nb__index, nb__weight, nb__priority, nb__offered, hash(hash(nb__content), 1) AS nb__shuffle,
{% for value in values %}
    {{ value }} AS {{ ("nb__value" ~ loop.index) | name }},
{% endfor %}
{% for column in hashed %}
    CASE WHEN {{ column.name | name }} IS NOT NULL THEN (hash({{ content(column) }}) >> 11)::DOUBLE END AS {{ ("nb__hash" ~ loop.index) | name }},
{% endfor %}
FROM (
    SELECT *,
{{ define(variables) }}
    FROM {{ drawn }}
) AS r
{% endmacro %}

{# The drawn rows as NumPy has arranged them: numbered from 0, each with a fold. #}
{% macro arranged(drawn, positions, weights, folds) %}
SELECT
    nb__arranged.* EXCLUDE (nb__position),
    nb__drawn.* EXCLUDE (nb__row, nb__weight, nb__content, nb__index, nb__priority, nb__offered)
FROM (
    SELECT
        unnest({{ positions | integers }}) AS nb__position,
        unnest(range({{ positions | length }})) AS nb__row,
        unnest({{ weights | doubles }}) AS nb__weight,
        unnest({{ folds | integers }}) AS nb__held_out
) AS nb__arranged
JOIN {{ drawn }} AS nb__drawn ON nb__drawn.nb__row = nb__position
{% endmacro %}

{% macro share_of_repeats(rows, id) %}
SELECT (count({{ id | name }}) - count(DISTINCT hash({{ id | name }})))::DOUBLE / count(*) FROM {{ rows }}
{% endmacro %}
