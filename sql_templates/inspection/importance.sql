{# Information, as a share of the classes' entropy. `cells` are the CTEs of tables.sql. #}

{# (feature, column if its values are columns, information), less what chance would give.
   For levels that is (pairs - values - classes + 1) / 2 nats in all (Miller and Madow), and all
   that a level seen once has. Terms are mostly rare, so each has its own (Williams). They also
   overlap, so their information levels off at 1. #}
{% macro information(cells) %}
{{ cells }},
by_feature AS (
    SELECT
        feature, is_bag, by_column, count(*) AS classes, -sum(n_class / n_all * ln(n_class / n_all)) AS most,
        -- A text of length 1 gives each of its L terms 1 / sqrt(L), and so sqrt(L) in all.
        CASE WHEN is_scaled THEN least(rows / max(n_all), 1) ELSE 1 END AS amount, amount * row_weight AS one
    FROM by_class JOIN traits USING (feature), overall, scale
    GROUP BY feature, is_bag, by_column, is_scaled, rows, row_weight
),
summed AS (
    SELECT
        feature, CASE WHEN by_column THEN value END AS "column", is_bag,
        CASE WHEN is_bag
            THEN sum(nats - least(n_value * most, one * (classes - 1) / 2 * (1 + one * (classes + 1) / 6 / n_value))) / amount
            ELSE sum(nats) - one * greatest(sum(pairs - 1) - classes + 1, 0) / 2
        END AS total
    FROM by_value JOIN by_feature USING (feature)
    WHERE n_value > one * (1 + 1e-9) OR rank IS NOT NULL OR is_bag
    GROUP BY feature, "column", is_bag, amount, one, classes
)
SELECT feature, "column", CASE WHEN is_bag THEN 1 - exp(-share) ELSE least(share, 1) END AS information
FROM (SELECT *, greatest(total, 0) / rows / entropy AS share FROM summed, overall)
{% endmacro %}

{% macro by_value(cells) %}
{{ cells }}
SELECT feature, value, n_value AS n, greatest(round(weight * nats / rows / entropy, 13), 0) AS importance
FROM by_value JOIN traits USING (feature), overall
ORDER BY importance DESC, feature ASC, value ASC NULLS LAST
{% endmacro %}

{# The features of one column mostly agree, so the sizes of what they add to a score add up.
   `found` is their information, and `proven` the part of it that is shown for those in doubt. #}
{% macro importance(uses, found, proven, weight_sum, rows, detail) %}
WITH scale AS (  -- Weights above 1 may be counts of rows. Those below are only a scale
    SELECT least({{ weight_sum }} / greatest({{ rows }}, 1), 1) AS row_weight
),
uses AS (
    SELECT
        unnest(range({{ uses | length }})) AS position,
{% for field in ("feature", "column", "kind") %}
        unnest({{ uses | map(attribute=field) | texts }}) COLLATE C AS {{ field | name }},
{% endfor %}
{% for field in ("weight", "scale", "columns", "known", "indirect") %}
        unnest({{ uses | map(attribute=field) | list | doubles }}) AS {{ field | name }},
{% endfor %}
),
sized AS (
    SELECT
        uses.*, coalesce(nullif(known, -1), found.information / CASE WHEN found."column" IS NULL THEN "columns" ELSE 1 END, 0) AS share,
        {% if proven %}coalesce(proven.information, share){% else %}share{% endif %} AS shown, uses.scale * sqrt(share) AS size
    FROM uses
    LEFT JOIN ({{ found | indent(8) }}) AS found ON found.feature = uses.feature AND coalesce(found."column", uses."column") = uses."column"
{% if proven %}
    LEFT JOIN ({{ proven | indent(8) }}) AS proven ON proven.feature = uses.feature
{% endif %}
)
SELECT
    name AS feature,
    min_by(kind, (indirect, position)) AS kind,
    CASE WHEN in_detail THEN max(weight) ELSE sum(weight ORDER BY position ASC) END AS weight,
    least(CASE WHEN in_detail THEN sum(shown) ELSE min_by(shown, (indirect, -shown)) END, 1) AS information,
    sum(size * column_size) AS importance
FROM (
    SELECT *, CASE WHEN in_detail THEN feature ELSE "column" END AS name, sum(size) OVER (PARTITION BY "column") AS column_size
    FROM sized, (SELECT {{ detail }} AS in_detail)
)
GROUP BY name, in_detail
ORDER BY round(sum(size * column_size), 12) DESC, min(position) ASC
{% endmacro %}

{% macro listed(rows) %}
SELECT
    unnest({{ rows | map(attribute="name") | texts }}) COLLATE C AS feature, unnest({{ rows | map(attribute="kind") | texts }}) AS kind,
{% for column in ("weight", "information", "importance") %}
    unnest({{ rows | map(attribute=column) | list | doubles }}) AS {{ column | name }},
{% endfor %}
{% endmacro %}
