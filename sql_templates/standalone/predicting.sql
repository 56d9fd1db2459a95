{# nb_predict and nb_evaluate. The caller's tables are read first, before any step could hide one. #}
{% from "scoring/evaluation.sql" import metrics %}

{% macro opening(labelled) %}
WITH nb__source AS NOT MATERIALIZED (FROM query_table(source)),
nb__model AS MATERIALIZED (FROM nb__opened(model)),
nb__plan AS MATERIALIZED (FROM nb__matched('nb__model', 'nb__source', {{ labelled }})),
nb__rows AS MATERIALIZED (SELECT *, row_number() OVER () AS nb__row FROM nb__source),
nb__classes AS MATERIALIZED (FROM nb__ranked('nb__model'))
{% endmacro %}

{% macro predict() %}
-- The rows in order, each with its likeliest class and the probability of that, or of the class `positive`.
CREATE OR REPLACE MACRO nb_predict(model, source, positive := NULL) AS TABLE
{{ opening(false) }},
nb__check AS MATERIALIZED (
    SELECT CASE
        WHEN taken IS NOT NULL THEN nb__refuse('The source has a column ''{}'' already. Rename it, or leave it out.', [taken])
        WHEN positive IS NOT NULL THEN coalesce(shown, nb__refuse('positive names ''{}'', which is not a class.', [positive::VARCHAR]))
    END AS nb__shown
    FROM (SELECT min(name) AS taken FROM nb__columns('nb__source') WHERE nb__folded(name) IN ('prediction', 'probability')),
    (
        SELECT min(class_index) AS shown FROM nb__classes
        WHERE class = nb__as_text(try(cast_to_type(positive, label)))
            AND coalesce(try_cast(positive AS DOUBLE) = try_cast(label AS DOUBLE), true)  -- a cast may round
    )
),
nb__answers AS (
    SELECT nb__row, label AS prediction, nb__probabilities[coalesce(nb__shown, nb__choice)] AS probability
    FROM nb__scored('nb__model', 'nb__rows', 'nb__plan') CROSS JOIN nb__check LEFT JOIN nb__classes ON class_index = nb__choice
)
SELECT * EXCLUDE (nb__row) FROM nb__rows JOIN nb__answers USING (nb__row) ORDER BY nb__row ASC;
{% endmacro %}

{% macro evaluate() %}
-- One row of metrics, on rows whose labels are known.
CREATE OR REPLACE MACRO nb_evaluate(model, source) AS TABLE
{{ opening(true) }},
nb__given AS MATERIALIZED (SELECT nb__row, label FROM nb__cells('nb__rows', 'nb__plan') WHERE place = 1),
nb__judged AS MATERIALIZED (
    SELECT
        nb__label_key(typed, actual.class) AS actual, 1 AS weight, known.class_index AS truth, nb__choice AS choice, nb__choice AS decided,
        nb__probabilities[nb__choice] AS confidence, nb__probabilities AS probabilities
    FROM nb__scored('nb__model', 'nb__rows', 'nb__plan')
    JOIN nb__given USING (nb__row)
    JOIN nb__labels('nb__model', 'nb__given', 'nb__plan') AS actual USING (label)
    LEFT JOIN nb__classes AS known USING (class)
),
nb__metrics AS (
    WITH {{ metrics(
        sql("(SELECT nb__label_key(label, class) FROM nb__classes WHERE class_index = decided)"),
        sql("(SELECT count(*) FROM nb__classes)"),
        sql("(SELECT class_index FROM nb__classes ORDER BY nb__label_key(label, class) DESC LIMIT 1)"),
        1, true) | indent }}
)
SELECT * REPLACE (
    list_transform(per_class, lambda c: struct_update(c, class := c.class.label)) AS per_class,
    list_transform(confusion, lambda c: struct_update(c, actual := c.actual.label, predicted := c.predicted.label)) AS confusion
)
FROM nb__metrics;
{% endmacro %}
