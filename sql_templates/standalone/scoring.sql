{# Scoring by a model that is only known when the query runs. #}
{% from "kinds/gaussian.sql" import log_density %}
{% from "scoring/decision.sql" import cheapest, top, total, unnormalised %}
{% from "scoring/evaluation.sql" import metrics %}
{% from "scoring/outputs.sql" import all_probabilities %}

{% macro scored() %}
-- The classes in the order that settles ties: the larger first, then the smaller label.
CREATE OR REPLACE MACRO nb__ranked(nb__stored) AS TABLE
SELECT class, label, log_p, row_number() OVER (ORDER BY n DESC, nb__label_key(label, class) ASC) AS class_index
FROM query_table(nb__stored) WHERE kind = 'target' AND n > 0;

-- Each row's probabilities, in that order. A row lists its terms by number, and each class adds up its own.
CREATE OR REPLACE MACRO nb__scored(nb__stored, nb__table, nb__features) AS TABLE
WITH classes AS MATERIALIZED (FROM nb__ranked(nb__stored)),
learnt AS MATERIALIZED (
    SELECT position, coalesce(bin, 0) AS bin, CASE WHEN bin IS NULL THEN coalesce(value, '') ELSE '' END COLLATE C AS value, class, n, log_p, mean, mean_rest, variance
    FROM query_table(nb__stored) WHERE kind <> 'target' AND coalesce(log_p, variance) IS NOT NULL
),
terms AS MATERIALIZED (
    SELECT *, row_number() OVER () AS term FROM (SELECT DISTINCT position, bin, value FROM learnt WHERE n > 0)
),
parameters AS MATERIALIZED (  -- Each list has all classes for term 0, the prior, then all for term 1, and so on
    SELECT
        max(class_index) AS k, list(log_p ORDER BY term ASC, class_index ASC) AS log_ps,
        list({'mean': mean, 'rest': mean_rest, 'variance': variance} ORDER BY term ASC, class_index ASC) AS bells
    FROM (
        SELECT 0 AS term, class_index, log_p FROM classes
        UNION ALL BY NAME
        SELECT term, class_index, coalesce(seen.log_p, unseen.log_p) AS log_p,
            coalesce(seen.mean, unseen.mean) AS mean, coalesce(seen.mean_rest, unseen.mean_rest) AS mean_rest, coalesce(seen.variance, unseen.variance) AS variance
        FROM terms CROSS JOIN classes
        LEFT JOIN (FROM learnt WHERE n > 0) AS seen USING (position, bin, value, class)
        LEFT JOIN (SELECT * EXCLUDE (bin, value) FROM learnt WHERE n = 0) AS unseen USING (position, class)
    )
),
cells AS (FROM nb__cells(nb__table, nb__features)),
found AS (
    SELECT nb__row, v.position, x, term, CASE WHEN term IS NULL AND kind = 'categorical' THEN nb__plain(v.value) END COLLATE C AS spelling
    FROM nb__values('cells', nb__features) AS v
    LEFT JOIN terms AS t ON t.position = v.position AND t.bin = coalesce(v.bin, 0) AND t.value = coalesce(v.value, '')
),
evidence AS (
    SELECT nb__row, list(term) FILTER (x IS NULL) AS counted, list({'term': term, 'x': x}) FILTER (x IS NOT NULL) AS measured
    FROM (
        SELECT nb__row, 0 AS term, NULL::DOUBLE AS x FROM query_table(nb__table)
        UNION ALL
        SELECT nb__row, coalesce(found.term, respelt.term), x
        FROM found LEFT JOIN (
            SELECT position, spelling, term FROM (SELECT *, level AS value FROM nb__spellings(nb__stored)) JOIN terms USING (position, value)
        ) AS respelt USING (position, spelling)
    )
    WHERE term IS NOT NULL
    GROUP BY nb__row
),
scores AS (
    SELECT nb__row, list_transform(range(1, k + 1), lambda c:
        list_sum(list_transform(counted, lambda term: log_ps[term * k + c]))
        + coalesce(list_sum(list_transform(measured, lambda m:
            {{ log_density(sql("m.x"), sql("bells[m.term * k + c].mean"), sql("bells[m.term * k + c].variance"), sql("bells[m.term * k + c].rest")) }})), 0)
    ) AS nb__scores
    FROM evidence, parameters
),
topped AS (SELECT *, {{ top([]) }} AS nb__top FROM scores AS r),
raised AS (SELECT nb__row, {{ unnormalised() }} AS nb__unnormalised FROM topped AS r),
totalled AS (SELECT *, {{ total() }} AS nb__total FROM raised AS r)
SELECT nb__row, {{ cheapest(none, none) }} AS nb__choice, {{ all_probabilities() }} AS nb__probabilities
FROM totalled AS r;
{% endmacro %}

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
        nb__probabilities[nb__choice] AS confidence, coalesce(nb__probabilities, [0e0]) AS probabilities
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
