{# Scoring by a model that is only known when the query runs. #}
{% from "kinds/gaussian.sql" import log_density %}
{% from "scoring/decision.sql" import cheapest, top, total, unnormalised %}
{% from "scoring/outputs.sql" import all_probabilities %}

{% macro scored() %}
-- The classes in the order that settles ties: the larger first, then the smaller label.
CREATE OR REPLACE MACRO nb__ranked(nb__stored) AS TABLE
SELECT class, label, log_p, row_number() OVER (ORDER BY n DESC, nb__label_key(label, class) ASC) AS class_index
FROM query_table(nb__stored) WHERE kind = 'target' AND n > 0;

-- One number to join on.
CREATE OR REPLACE MACRO nb__key(feature, bin, value) AS hash(CASE WHEN bin IS NULL THEN value END, coalesce(bin, 0) + 100 * feature::BIGINT);

-- Each row's probabilities, in that order. A row lists its terms by number, and each class adds up its own.
CREATE OR REPLACE MACRO nb__scored(nb__stored, nb__table, nb__features) AS TABLE
WITH classes AS MATERIALIZED (FROM nb__ranked(nb__stored)),
learnt AS MATERIALIZED (
    SELECT *, nb__key(position, bin, value) AS key FROM query_table(nb__stored) WHERE kind <> 'target' AND coalesce(log_p, variance) IS NOT NULL
),
terms AS MATERIALIZED (SELECT *, row_number() OVER () AS term FROM (SELECT DISTINCT position, key FROM learnt WHERE n > 0)),
pairs AS (
    SELECT 0 AS term, class_index, log_p FROM classes
    UNION ALL BY NAME
    SELECT term, class_index, {% for each in ("log_p", "mean", "mean_rest", "variance") | map("name") %}coalesce(seen.{{ each }}, unseen.{{ each }}) AS {{ each }}{{ sep(loop, ",\n        ") }}{% endfor %}

    FROM terms CROSS JOIN classes
    LEFT JOIN (FROM learnt WHERE n > 0) AS seen USING (position, key, class)
    LEFT JOIN (FROM learnt WHERE n = 0) AS unseen USING (position, class)
),
parameters AS MATERIALIZED (  -- A list has all k classes for term 0, the prior, then all for term 1, and so on
    SELECT
        max(class_index) AS k, list(log_p ORDER BY term ASC, class_index ASC) AS log_ps,
        list({'mean': mean, 'rest': mean_rest, 'variance': variance} ORDER BY term ASC, class_index ASC) AS bells
    FROM pairs
),
cells AS (FROM nb__cells(nb__table, nb__features)),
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
