{# Information, as a share of the classes' entropy. `cells` are the CTEs of tables.sql. #}

{# (feature, column if its values are columns, information), less what chance would give.
   For levels that is (pairs - values - classes + 1) / 2 nats in all (Miller and Madow), and all
   that a level seen once has. Terms are mostly rare, so each has its own (Williams). They also
   overlap, so their information levels off at 1. #}
{% macro information(cells, row_weight) %}
{{ cells }},
by_feature AS (
    SELECT
        feature, is_bag, by_column, count(*) AS classes, -sum(n_class / n_all * ln(n_class / n_all)) AS most,
        -- A text of length 1 gives each of its L terms 1 / sqrt(L), and so sqrt(L) in all.
        CASE WHEN is_scaled THEN least(rows / max(n_all), 1) ELSE 1 END AS amount, amount * {{ row_weight }} AS one
    FROM by_class JOIN traits USING (feature), overall
    GROUP BY feature, is_bag, by_column, is_scaled, rows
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
SELECT feature, "column", CASE WHEN is_bag THEN 1 - exp(-share) ELSE least(share, 1) END
FROM (SELECT *, greatest(total, 0) / rows / entropy AS share FROM summed, overall)
{% endmacro %}

{% macro by_value(cells) %}
{{ cells }}
SELECT feature, value, n_value AS n, greatest(round(weight * nats / rows / entropy, 13), 0) AS importance
FROM by_value JOIN traits USING (feature), overall
ORDER BY importance DESC, feature ASC, value ASC NULLS LAST
{% endmacro %}

{% macro listed(rows) %}
SELECT
    unnest({{ rows | map(attribute="name") | texts }}) COLLATE C AS feature, unnest({{ rows | map(attribute="kind") | texts }}) AS kind,
{% for column in ("weight", "information", "importance") %}
    unnest({{ rows | map(attribute=column) | list | doubles }}) AS {{ column | name }},
{% endfor %}
{% endmacro %}
