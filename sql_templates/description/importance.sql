{# Information, as a share of the classes' entropy. `cells` are the CTEs of tables.sql. #}

{# (feature, column if its values are columns, information). Many values look informative by
   chance alone, by about (pairs - values - classes + 1) / 2 nats in all (Miller and Madow); a
   value seen once, by all that it has. A bag's terms overlap, so theirs levels off at 1. #}
{% macro information(cells, row_weight) %}
{{ cells }},
summed AS (
    SELECT
        feature, CASE WHEN by_column THEN value END AS "column", is_bag, by_column,
        sum(nats) AS nats, sum(pairs - 1) AS freedom
    FROM by_value JOIN traits USING (feature)
    WHERE n_value > {{ row_weight }} * (1 + 1e-9) OR rank IS NOT NULL
    GROUP BY ALL
)
SELECT feature, "column", CASE WHEN is_bag THEN 1 - exp(-share) ELSE least(share, 1) END
FROM (
    SELECT *, greatest(nats - {{ row_weight }} * greatest(freedom - (NOT by_column)::BIGINT * (classes - 1), 0) / 2, 0) / rows / entropy AS share
    FROM summed JOIN (SELECT feature, count(*) AS classes FROM by_class GROUP BY feature) USING (feature), overall
)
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
