{# The tables that smoothing makes. docs/tables.md describes them. #}

{# One kind's query, over the statistics of the features that share it. #}
{% macro of_features(query, statistics, classes, features, domains) %}
{% set chosen %}feature {% if features[1:] %}IN (SELECT unnest({{ features | texts }})){% else %}= {{ features[0] | value }}{% endif %}{% endset %}
WITH classes AS (FROM {{ classes.relation }}),
{% for table in ("moments", "idf") %}
{{ table | name }} AS NOT MATERIALIZED (FROM {{ statistics[table] }} WHERE {{ chosen }}),
{% endfor %}
counts AS NOT MATERIALIZED (
    SELECT feature, value, class, n FROM {{ statistics.counts }} WHERE {{ chosen }}
{% if domains %}
    UNION ALL
    SELECT feature, value, (SELECT min(class) FROM classes), 0
    FROM (
        SELECT feature COLLATE C AS feature, unnest(domain) AS value
        FROM (VALUES {% for name, values in domains.items() %}({{ name | value }}, {{ values }}){{ sep(loop, ", ") }}{% endfor %}) AS domains(feature, domain)
    ) ANTI JOIN {{ statistics.counts }} USING (feature, value)
{% endif %}
)
FROM (
    {{ query | indent }}
)
{% endmacro %}

{% macro log_probabilities(classes) %}
SELECT
    '' COLLATE C AS feature, '' COLLATE C AS value, class, 0e0 AS log_p,
    false AS is_default, 0e0 AS log_p_absent, 0e0 AS idf, '' COLLATE C AS spelling
FROM {{ classes.relation }} LIMIT 0
{% endmacro %}

{% macro gaussians(classes) %}
SELECT '' COLLATE C AS feature, class, 0e0 AS mean, 0e0 AS variance, 0e0 AS mean_rest
FROM {{ classes.relation }} LIMIT 0
{% endmacro %}

{% macro covariances(classes) %}
SELECT '' COLLATE C AS feature, class, 0 AS position, '' AS "column", 0e0 AS mean, []::DOUBLE[] AS covariances
FROM {{ classes.relation }} LIMIT 0
{% endmacro %}

{# The first query has no rows, and gives the columns their order and types. #}
{% macro stacked(queries) %}
(
{% for query in queries %}
    ({{ query | indent }})
    {{ sep(loop, "UNION ALL BY NAME") }}
{% endfor %}
)
{% endmacro %}

{% macro pairs_by_feature(counts) %}
SELECT feature, count(*) FROM {{ counts }} GROUP BY feature
{% endmacro %}
