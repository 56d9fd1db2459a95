{# Scoring by a model that is only known when the query runs. #}
{% from "kinds/gaussian.sql" import log_density %}
{% from "scoring/decision.sql" import likeliest, top, total, unnormalised %}
{% from "scoring/outputs.sql" import all_probabilities %}

{% macro scored() %}
-- The classes in the order that settles ties: the larger first, then the smaller label.
CREATE OR REPLACE MACRO nb__ranked(nb__stored) AS TABLE
SELECT class, label, log_p, row_number() OVER (ORDER BY n DESC, nb__label_key(label, class) ASC) AS class_index
FROM query_table(nb__stored) WHERE kind = 'target' AND n > 0;

-- A level, word, bin or Gaussian as one number, which joins faster than its parts.
CREATE OR REPLACE MACRO nb__key(feature, bin, value) AS hash(CASE WHEN bin IS NULL THEN value END, coalesce(bin, 0) + 100 * feature::BIGINT);

CREATE OR REPLACE MACRO nb__log_density(x, bell) AS
{{ log_density(sql("x"), sql("bell['mean']"), sql("bell['variance']"), sql("bell['rest']")) }};

-- Each row's probabilities, in the classes' order. A row lists its terms by number, and each class adds up its own.
CREATE OR REPLACE MACRO nb__scored(nb__stored, nb__table, nb__features) AS TABLE
WITH classes AS MATERIALIZED (FROM nb__ranked(nb__stored)),
learnt AS MATERIALIZED (
    SELECT *, nb__key(position, bin, value) AS key FROM query_table(nb__stored) WHERE kind <> 'target' AND coalesce(log_p, variance) IS NOT NULL
),
terms AS MATERIALIZED (
    SELECT position, key, row_number() OVER (ORDER BY kind = 'gaussian' DESC) * (SELECT count(*) FROM classes) AS term
    FROM (SELECT DISTINCT position, kind, key FROM learnt WHERE n > 0)
),
pairs AS (
    SELECT 0 AS term, class_index, log_p FROM classes
    UNION ALL BY NAME
    SELECT
        term, class_index, coalesce(seen.log_p, unseen.log_p) AS log_p, coalesce(seen.variance, unseen.variance) AS variance,
        coalesce(seen.mean, unseen.mean) AS mean, coalesce(seen.mean_rest, unseen.mean_rest) AS mean_rest
    FROM terms CROSS JOIN classes
    LEFT JOIN (FROM learnt WHERE n > 0) AS seen USING (position, key, class)
    LEFT JOIN (FROM learnt WHERE n = 0) AS unseen USING (position, class)
),
parameters AS MATERIALIZED (  -- Class c finds its number for a term at term + c. The prior comes first, then the Gaussians
    SELECT
        max(class_index) AS k, list(log_p ORDER BY term ASC, class_index ASC) AS log_ps,
        list({'mean': mean, 'rest': mean_rest, 'variance': variance} ORDER BY term ASC, class_index ASC)
            FILTER (term = 0 OR variance IS NOT NULL) AS bells
    FROM pairs
),
cells AS NOT MATERIALIZED (FROM nb__cells(nb__table, nb__features)),
found AS (
    SELECT nb__row, x, term, CASE WHEN term IS NULL AND is_level THEN nb__key(v.position, NULL, nb__plain(value)) END AS other_key
    FROM nb__values('cells', nb__features) AS v LEFT JOIN terms ON key = nb__key(v.position, bin, value)
),
respelt AS (
    SELECT nb__key(s.position, NULL, spelling) AS other_key, term
    FROM nb__spellings(nb__stored) AS s JOIN terms ON key = nb__key(s.position, NULL, level)
),
evidence AS (
    SELECT nb__row, list(term) AS counted, list({'term': term, 'x': x}) FILTER (x IS NOT NULL) AS measured
    FROM (
        SELECT nb__row, 0 AS term, NULL::DOUBLE AS x FROM query_table(nb__table)
        UNION ALL
        SELECT nb__row, coalesce(found.term, respelt.term), x FROM found LEFT JOIN respelt USING (other_key)
    )
    GROUP BY nb__row
),
scores AS (
    SELECT nb__row, list_transform(range(1, k + 1), lambda c:
        list_sum(list_transform(counted, lambda term: log_ps[term + c]))
        + coalesce(list_sum(list_transform(measured, lambda m: nb__log_density(m.x, bells[m.term + c]))), 0)
    ) AS nb__scores
    FROM evidence, parameters
),
topped AS (SELECT *, {{ top([]) }} AS nb__top FROM scores AS r),
raised AS (SELECT nb__row, {{ unnormalised() }} AS nb__unnormalised FROM topped AS r),
totalled AS (SELECT *, {{ total() }} AS nb__total FROM raised AS r)
SELECT nb__row, {{ likeliest() }} AS nb__choice, {{ all_probabilities() }} AS nb__probabilities
FROM totalled AS r;
{% endmacro %}
