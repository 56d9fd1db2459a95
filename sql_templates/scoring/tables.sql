{# The smoothed tables, arranged for scoring. #}

{# Under the Bernoulli model, a term that is present is no longer absent. #}
{% macro added() %} log_p - coalesce(log_p_absent, 0) {% endmacro %}

{# A row for each value, with the classes that list it. Any other gets its default plus `base`. #}
{% macro by_value(pairs, classes) %}
SELECT
    feature, value, any_value(spelling) AS spelling, any_value(idf) AS idf,
    sum(CASE WHEN is_default THEN log_p ELSE 0 END) AS base,
    list(class_index) AS classes, list({{ added() }}) AS log_ps
FROM {{ pairs | indent }}
LEFT JOIN {{ classes.relation }} USING (class)
WHERE NOT is_default OR class IS NULL
GROUP BY feature, value
{% endmacro %}

{% macro log_p(class_index, default) %}
coalesce(log_ps[list_position(classes, {{ class_index }})], {{ default }} + base)
{% endmacro %}

{% macro leaf(leaves, number, offset) %} ({{ leaves }}[{{ number }}] - {{ offset }}) {% endmacro %}

{# (feature, about how many values, pairs, defaults by class) #}
{% macro sizes(table, classes) %}
SELECT feature, size, pairs, coalesce(defaults, list_resize([0e0], {{ classes | length }}, 0))
FROM (SELECT feature, approx_count_distinct(value) AS size, count(*) AS pairs FROM {{ table }} GROUP BY feature)
LEFT JOIN (
    SELECT feature, list({{ added() }} ORDER BY class_index ASC) AS defaults
    FROM {{ table }} JOIN {{ classes.relation }} USING (class)
    WHERE is_default
    GROUP BY feature
) USING (feature)
{% endmacro %}

{% macro rows(table, classes, features) %}
{% set pairs %}(FROM {{ table }} WHERE feature IN (SELECT unnest({{ features | texts }}))){% endset %}
{{ by_value(pairs, classes) }}
ORDER BY feature ASC, value ASC NULLS LAST
{% endmacro %}

{% macro gaussians(table, classes) %}
SELECT feature{% for column in ("mean", "mean_rest", "variance") %}, list({{ column | name }} ORDER BY class_index ASC){% endfor %}

FROM {{ table }} JOIN {{ classes.relation }} USING (class)
GROUP BY feature
{% endmacro %}

{% macro covariances(table, classes) %}
SELECT feature, list(means ORDER BY class_index ASC), list(matrix ORDER BY class_index ASC)
FROM (
    SELECT feature, class_index, list(mean ORDER BY position ASC) AS means, list(covariances ORDER BY position ASC) AS matrix
    FROM {{ table }} JOIN {{ classes.relation }} USING (class)
    GROUP BY feature, class_index
)
GROUP BY feature
{% endmacro %}

{# The same shape as `by_value`, for rows that travel with the query. #}
{% macro held_by_value(tables, classes) %}
SELECT
    feature COLLATE C AS feature, unnest(keys) COLLATE C AS value, unnest(log_ps) AS log_ps, unnest(idf::DOUBLE[]) AS idf, unnest(columns::BIGINT[]) AS "column",
    NULL::VARCHAR AS spelling, 0e0 AS base, range(1, {{ classes | length + 1 }}) AS classes
FROM (VALUES
{% for table in tables %}
    ({{ table.feature | value }}, {{ keys(table.keys) }}, {{ table.log_ps | matrix }}, {{ table.idf | doubles if table.idf else sql("NULL") }}, {{ table.columns | integers if table.columns else sql("NULL") }}){{ sep(loop) }}
{% endfor %}
) AS held(feature, keys, log_ps, idf, columns)
{% endmacro %}

{% macro keys(keys) %}{% if keys and keys[0] is integer %}{{ keys | integers }}::VARCHAR[]{% else %}{{ keys | texts }}{% endif %}{% endmacro %}

{% macro held_gaussians(curves) %}
SELECT
    feature COLLATE C AS feature, generate_subscripts(means, 1) AS class_index,
    unnest(means) AS mean, unnest(mean_rests) AS mean_rest, unnest(variances) AS variance
FROM (
    SELECT
        unnest({{ curves | texts }}) AS feature,
{% for column in ("means", "mean_rests", "variances") %}
        unnest({{ curves.values() | map(attribute=column) | list | matrix }}) AS {{ column | name }},
{% endfor %}
)
{% endmacro %}

{% macro stored_gaussians(table, classes) %}
FROM {{ table }} JOIN {{ classes.relation }} USING (class)
{% endmacro %}
