{# A macro can call another by a name that it is given only through query(), where its own options
   are not in scope. So they are spelt into the text. #}
{% from "scoring/comparison.sql" import losses, paired %}
{% from "scoring/steps.sql" import deferred %}
{% from "storage/drift_macro.sql" import quoted, unless_ambiguous, weighted %}

{% macro within(schema) %} 'FROM ', {{ quoted(sql("database")) }} || '.', {{ quoted(schema) }} {% endmacro %}

{% macro scored(schema) %}
FROM query(concat({{ within(schema) }}, '.predict_proba(''nb__numbered''',
    ', positive := ''' || replace(positive::VARCHAR, '''', '''''') || '''', ', threshold := ' || threshold::DOUBLE, ')'))
{% endmacro %}

{# The other model's labels may have another type. #}
{% macro judged(scored, type) %}
WITH nb__judged AS (
    SELECT
        "nb row" AS key, "nb weight" AS weight, "nb label" AS actual, "nb label" AS truth,
        try_cast(prediction AS {{ type }}) AS decided, try_cast(probabilities AS MAP({{ type }}, DOUBLE)) AS probabilities
    FROM {{ scored }}
)
{% endmacro %}

{% macro macro(schema, prefix, target, label, type) %}
{% set other %}({{ prefix | value }} || nb__other){% endset %}
{% set tests %}
WITH
{% for side in ("nb__first", "nb__second") %}
{{ (side ~ "_losses") | name }} AS (
    {{ losses(judged(side | name, type)) | indent }}
){{ sep(loop) }}
{% endfor %}
{{ paired(sql("nb__first_losses"), sql("nb__second_losses"), 1) }}
{% endset %}
-- This model beside another, and whether they differ by more than chance
CREATE MACRO {{ schema.member("compare") }}(nb__source, nb__other, positive := NULL, threshold := NULL, weight := NULL, database := NULL) AS TABLE
WITH nb__given AS NOT MATERIALIZED (FROM query_table(nb__source)),
nb__weighted AS NOT MATERIALIZED ({{ weighted(sql("nb__given")) }}),
nb__checked AS (
    SELECT CASE WHEN lower(target) COLLATE C <> lower({{ target | value }}) THEN error(concat('nbsql: The other model predicts another column: ', target, '.'))
        ELSE {{ unless_ambiguous([schema.name | value, other], sql("true")) | indent(8) }} END
    FROM query(concat({{ within(other) }}, '.model'))
),
nb__numbered AS MATERIALIZED (  -- The scoring macros refuse columns that begin with nb__
    SELECT * EXCLUDE (nb__counts_as), row_number() OVER () AS "nb row", nb__counts_as AS "nb weight", {{ label | indent(8) }} AS "nb label"
    FROM nb__weighted AS r
    WHERE (FROM nb__checked) AND "nb label" IS NOT NULL
        AND CASE WHEN isfinite(nb__counts_as) AND nb__counts_as >= 0 THEN nb__counts_as > 0 ELSE error('nbsql: The weight column must hold numbers of 0 or more.') END
),
nb__first AS ({{ scored(schema.name | value) }}),
nb__second AS ({{ scored(other) }})
{{ deferred(tests) }}
{% endmacro %}
