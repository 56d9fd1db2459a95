{# New rows, summed by column for drift.sql. Columns go by `id`, their number among the watches. #}
{% from "data/casts.sql" import define %}
{% from "kinds/gaussian.sql" import clipped %}

{% macro presence(cell, is_text) %}
CASE WHEN {% if is_text %}strlen({{ cell }}) > 0{% else %}{{ cell }} IS NOT NULL{% endif %} THEN 1 END
{% endmacro %}

{% macro second_if(flag) %} 1 + {{ flag }}::INTEGER {% endmacro %}

{% macro negative_outside(bin, x, low, high) %}
{{ bin }} * (1 - 2 * ({{ x }} < {{ low }} OR {{ x }} > {{ high }})::INTEGER)
{% endmacro %}

{% macro scaled(x, centre, radius, reach) %}
({{ clipped(x, centre - reach * radius, centre + reach * radius) }} - {{ centre }}) / {{ radius }}
{% endmacro %}

{% macro rows() %} nb__read {% endmacro %}

{% macro read(relation, weight, casts, numbered, stored) %}
nb__read AS {% if not stored %}NOT {% endif %}MATERIALIZED (  -- Read each column as training did
    SELECT
        0 AS nb__class, greatest(coalesce({{ weight }}, 1e0), 0) AS nb__weight,{% if numbered %} row_number() OVER () AS nb__row,{% endif %}

        {{ define(casts) }}
    FROM {{ relation }} AS r
)
{% endmacro %}

{% macro cells(watches) %}
(
        SELECT nb__weight AS w, unnest({{ watches | integers }}) AS id, unnest([
{% for watch in watches.values() %}
            {{ watch.key }},
{% endfor %}
        ]) AS x
        FROM nb__read AS r
    )
{% endmacro %}

{% macro tallies(levels, bins, numbers, bags, apart) %}
nb__tallies AS MATERIALIZED (  -- Rows by level or bin, sums of numbers, and the amounts of terms
    SELECT 0 AS id, '' AS value, 0 AS rank, 0e0 AS n, 0e0 AS present, 0e0 AS outside, [0e0] AS sums WHERE false
{% if apart %}
{% for id, watch in levels.items() %}
    UNION ALL
    SELECT {{ id }}, x, NULL, sum(w), sum(w), 0, NULL
    FROM (SELECT nb__weight AS w, {{ watch.key }} AS x FROM nb__read AS r)
    GROUP BY x HAVING x NOTNULL
{% endfor %}
{% elif levels %}
    UNION ALL
    SELECT id, x, NULL, sum(w), sum(w), 0, NULL
    FROM {{ cells(levels) }}
    WHERE x NOTNULL GROUP BY id, x
{% endif %}
{% if bins %}
    UNION ALL
    SELECT id, NULL, abs(x), CASE WHEN list_contains({{ bags | integers }}, id) THEN 0 ELSE sum(w) END, sum(w), sum(w) * (x < 0)::INTEGER, NULL
    FROM {{ cells(bins) }}
    WHERE x NOTNULL GROUP BY id, x
{% endif %}
{% if numbers %}
    UNION ALL
    SELECT id, NULL, NULL, 0, sum(w), sum(w * (abs(x) > 1)::INTEGER), [sum(w * x), sum(w * x * x), sum(w * x * x * x), sum(w * x * x * x * x)]
    FROM {{ cells(numbers) }}
    WHERE x NOTNULL GROUP BY id
{% endif %}
{% for id, counted in bags.items() %}
    UNION ALL
    SELECT {{ id }}, value, NULL, n, 0, 0, NULL FROM (
        {{ counted | indent(8) }}
    ) AS counted(feature, value, class, n) WHERE value NOTNULL
{% endfor %}
)
{% endmacro %}

{% macro watches(all, classes, learnt_rows) %}
nb__watches AS MATERIALIZED (  -- Each column, the total weights, and the rows in one unit of weight
    SELECT
        unnest(range(1, {{ all | length + 1 }})) AS id,
{% for name, attribute in [("name", "cast.column.name"), ("feature", "feature.name"), ("form", "form")] %}
        unnest({{ all | map(attribute=attribute) | texts }}) COLLATE C AS {{ name | name }},
{% endfor %}
{% for name in ("step", "centre", "radius", "beyond", "is_clock", "is_text") %}
        unnest({{ all | map(attribute=name) | list | doubles }}) AS {{ name | name }},
{% endfor %}
        unnest({{ all | map(attribute="names") | text_lists }}) AS names,
        unnest({{ all | map(attribute="open_ends") | text_lists }}) AS open_ends,
        new_total, new_total / squares AS new_unit, old_total, {{ learnt_rows }} / old_total AS old_unit
    FROM
        (SELECT nullif(sum(nb__weight), 0)::DOUBLE AS new_total, sum(nb__weight * nb__weight) AS squares FROM nb__read),
        (SELECT sum(n) AS old_total FROM {{ classes }})
)
{% endmacro %}

{# Values go by their exact spelling, so this may name too many columns, but never too few. #}
{% macro suspects(steps, all, counts, share) %}
WITH {{ steps | join(",\n") }}
SELECT ({{ all | map(attribute="cast.column.name") | texts }})[id]
FROM nb__tallies AS new
LEFT JOIN (SELECT DISTINCT feature, value FROM {{ counts }} WHERE n > 0) AS old
    ON old.feature = ({{ all | map(attribute="feature.name") | texts }})[id] COLLATE C AND old.value = new.value COLLATE C
GROUP BY id
HAVING sum(outside) >= {{ share }} * sum(present)
    OR list_contains(['levels', 'terms', 'knots'], ({{ all | map(attribute="form") | texts }})[id])
    AND sum(CASE WHEN old.value NOTNULL THEN n ELSE 0 END) <= {{ 1 - share }} * sum(n)
{% endmacro %}
