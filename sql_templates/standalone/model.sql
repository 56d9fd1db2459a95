{# The one table of a model. docs/training-in-sql.md describes it. #}
{% from "counting/arithmetic.sql" import moments %}
{% from "data/casts.sql" import without_zeros %}
{% from "kinds/gaussian.sql" import smooth as gaussians %}
{% from "smoothing/likelihood.sql" import cells, lidstone %}

{% macro smoothed(rules) %}
{% set parts %}(SELECT position AS feature, class, n, mean, m2, mean_rest, m2 AS peak_m2 FROM nb__parts WHERE kind = 'gaussian'){% endset %}
CREATE OR REPLACE MACRO nb__edge_name(edge, type) AS CASE
    WHEN type = 'TIME' THEN try(make_timestamp((edge * 1e6)::BIGINT))::TIME::VARCHAR
    WHEN nb__family(type) = 'time' THEN try(make_timestamp((edge * 1e6)::BIGINT))::VARCHAR
    ELSE edge::VARCHAR
END;

CREATE OR REPLACE MACRO nb__interval(low, high) AS
concat('(', coalesce({{ without_zeros(sql("low")) }}, '-inf'), ', ',
    coalesce({{ without_zeros(sql("high")) }} || ']', 'inf)'));

-- Add up statistics, smooth them, and lay them out as a model. `nb__like` has a label of the right type.
CREATE OR REPLACE MACRO nb__smoothed(nb__table, nb__features, nb__like, nb__alpha) AS TABLE
WITH nb__parts AS MATERIALIZED (FROM query_table(nb__table) WHERE n > 0 AND (kind = 'target' OR value NOTNULL OR bin NOTNULL OR mean NOTNULL)),  -- without gaps
classes AS MATERIALIZED (
    SELECT class, sum(n) AS size, size / sum(size) OVER () AS share, cast_to_type(class, nb__like) AS label
    FROM nb__parts WHERE kind = 'target' GROUP BY class
),
counts AS MATERIALIZED (
    SELECT position AS feature, coalesce(value, bin::VARCHAR) COLLATE C AS value, class, sum(n) AS n
    FROM nb__parts WHERE kind IN ('categorical', 'binned', 'text') GROUP BY ALL
),
moments AS MATERIALIZED (
    {{ moments([({"moments": parts}, 1)]) | indent }}
),
{{ cells(sql("counts"), false) }},
bells AS (
    {{ gaussians(false, rules.smoothing, rules.variance_floor) | indent }}
),
statistics AS (
    SELECT (SELECT position FROM query_table(nb__features) WHERE kind = 'target') AS feature, class, size AS n, ln(share) AS log_p FROM classes
    UNION ALL BY NAME
    SELECT feature, value, class, n, CASE
        WHEN nb__alpha > 0 THEN {{ lidstone({"alpha": sql("nb__alpha"), "smoothing_k": none}) }}
        ELSE {{ lidstone({"alpha": 0, "log_of_zero": sql("'-inf'::DOUBLE")}) }}
    END AS log_p
    FROM cells
    UNION ALL BY NAME
    SELECT
        feature, class, coalesce(n, 0) AS n, m2,
        coalesce(moments.mean, bells.mean) AS mean, coalesce(moments.mean_rest, 0) AS mean_rest, variance
    FROM moments FULL JOIN bells USING (feature, class)
),
model AS (
    SELECT
        feature, kind, position, type, edges,
        CASE WHEN kind = 'target' THEN {{ rules.format | value }} ELSE reason END AS value,
        CASE WHEN kind = 'target' THEN nb__alpha END AS alpha
    FROM query_table(nb__features)
    UNION ALL BY NAME
    SELECT
        feature, kind, position, class AS spelt, label AS class, n::DOUBLE AS n, log_p, bin, mean, m2, mean_rest,
        CASE WHEN bin IS NULL THEN value ELSE nb__interval(nb__edge_name(edges[bin - 1], type), nb__edge_name(edges[bin], type)) END AS value,
        CASE WHEN variance NOT BETWEEN 1e-290 AND 1e280
            THEN nb__refuse('The numbers in ''{}'' are too large or too small to square. Rescale them, or use bins.', [feature])
            ELSE variance END AS variance
    FROM (
        SELECT s.* EXCLUDE (feature), f.feature, kind, position, type, edges, CASE WHEN kind = 'binned' THEN value::INTEGER END AS bin
        FROM statistics AS s JOIN query_table(nb__features) AS f ON s.feature = f.position
    ) JOIN classes USING (class)
)
SELECT feature, kind, value, class, n, log_p, mean, variance, bin, m2, mean_rest, position::INTEGER AS position, type, edges, alpha
FROM model
ORDER BY kind = 'target' DESC, position ASC, spelt IS NULL DESC, bin ASC NULLS LAST, value COLLATE C ASC NULLS LAST, nb__label_key(class, spelt) ASC;
{% endmacro %}
