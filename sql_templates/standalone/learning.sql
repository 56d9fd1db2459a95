{# nb_fit and nb_update. The caller's tables are read first, before any step could hide one. #}

{# The rows are read once. All that follows sees only their distinct cells. #}
{% macro distinct_cells(features) %}
nb__numbered AS (SELECT *, 0 AS nb__row FROM nb__source),
nb__counted AS MATERIALIZED (
    SELECT 0 AS nb__row, label, place, x, cell, count(*)::DOUBLE AS n
    FROM nb__cells('nb__numbered', {{ features | value }})
    WHERE label IS NOT NULL
    GROUP BY label, place, x, cell
)
{% endmacro %}

{% macro fit(rules) %}
-- A model of the column `target`. Each option but `alpha` names columns.
CREATE OR REPLACE MACRO nb_fit(
    source, target, text := NULL, categorical := NULL, gaussian := NULL, binned := NULL, exclude := NULL, alpha := 1
) AS TABLE
WITH nb__source AS NOT MATERIALIZED (FROM query_table(source)),
nb__options AS MATERIALIZED (
    SELECT 'target' AS role, target::VARCHAR AS wanted
{% for kind in rules.kinds %}
    UNION ALL SELECT {{ kind.name | value }}, unnest(nb__listed({{ kind.name | name }}))
{% endfor %}
    UNION ALL SELECT 'excluded', unnest(nb__listed(exclude))
),
nb__draft AS MATERIALIZED (FROM nb__asked('nb__source', 'nb__options')),
{{ distinct_cells("nb__draft") }},
nb__labelled AS MATERIALIZED (
    SELECT nb__counted.* FROM nb__counted, nb__draft WHERE kind = 'target' AND (family <> 'float' OR label NOT IN ('nan', '-nan'))
),
nb__plan AS MATERIALIZED (FROM nb__planned('nb__labelled', 'nb__draft')),
nb__classes AS MATERIALIZED (
    SELECT position, kind, label AS class, sum(n) AS n FROM nb__labelled JOIN nb__draft USING (place) WHERE kind = 'target' GROUP BY ALL
),
nb__statistics AS (
    FROM nb__classes
    UNION ALL BY NAME
    SELECT position, kind, value, bin, label AS class, n, x AS mean, 0e0 AS m2, 0e0 AS mean_rest FROM nb__values('nb__labelled', 'nb__plan')
),
-- The target's column, for its type. Where there is none, nb__asked says so.
nb__example(label) AS (
    SELECT COLUMNS(lambda nb__name: nb__folded(nb__name) IN (nb__folded(target), 'nb__none'))
    FROM (SELECT *, '' AS nb__none FROM nb__source LIMIT 0)
),
nb__check AS MATERIALIZED (
    SELECT CASE
        WHEN NOT coalesce(try_cast(alpha AS DOUBLE) BETWEEN 0 AND 1e300, false)
            THEN nb__refuse('alpha must be a number of 0 or more, not {}.', [alpha::VARCHAR])
        WHEN classes = 0 THEN nb__refuse('There are no rows to learn from: none has a value in ''{}''.', [feature])
        WHEN classes = 1 THEN nb__refuse('The target ''{}'' has only one class, ''{}''. A classifier needs at least two.', [feature, class])
        WHEN classes >= 0.8 * size AND size >= CASE family WHEN 'float' THEN 8 WHEN 'integer' THEN 20 END
            THEN nb__refuse('The target ''{}'' has {} different numbers: this looks like regression. Cut it into a few classes.', [feature, classes::VARCHAR])
        WHEN classes > {{ rules.most_classes }} THEN nb__refuse('Too many classes: {}, and the limit is {{ rules.most_classes }}.', [classes::VARCHAR])
        ELSE true
    END AS passes
    FROM (SELECT count(*) AS classes, sum(n) AS size, min(class) AS class FROM nb__classes), nb__draft
    WHERE kind = 'target'
),
nb__checked AS (FROM nb__statistics WHERE (FROM nb__check))
FROM nb__smoothed('nb__checked', 'nb__plan', (SELECT label FROM nb__example), try_cast(alpha AS DOUBLE));
{% endmacro %}

{% macro update() %}
-- The model with more rows added. Its features and their bins stay as they are.
CREATE OR REPLACE MACRO nb_update(model, source) AS TABLE
WITH nb__source AS NOT MATERIALIZED (FROM query_table(source)),
nb__model AS MATERIALIZED (FROM nb__opened(model)),
nb__plan AS MATERIALIZED (FROM nb__matched('nb__model', 'nb__source', true)),
{{ distinct_cells("nb__plan") }},
nb__classes AS MATERIALIZED (
    SELECT label, CASE WHEN typed IS NULL THEN nb__refuse('''{}'' is not in the ENUM of the model''s labels.', [label]) ELSE class END COLLATE C AS class
    FROM nb__labels('nb__model', 'nb__counted', 'nb__plan')
),
nb__statistics AS (
    SELECT position, kind, CASE WHEN bin IS NULL THEN value END AS value, bin, class, n, mean, m2, mean_rest FROM nb__model
    UNION ALL BY NAME
    SELECT position, kind, class, n FROM nb__counted JOIN nb__plan USING (place) JOIN nb__classes USING (label) WHERE kind = 'target'
    UNION ALL BY NAME
    SELECT v.position, v.kind, coalesce(level, value) AS value, bin, class, n, x AS mean, 0e0 AS m2, 0e0 AS mean_rest
    FROM nb__values('nb__counted', 'nb__plan') AS v
    JOIN nb__classes USING (label)
    LEFT JOIN (FROM nb__spellings('nb__model') JOIN nb__plan USING (position) WHERE given = 'boolean') AS s ON s.position = v.position AND spelling = value
)
FROM nb__smoothed('nb__statistics', 'nb__plan', (SELECT any_value(label) FROM nb__model), (SELECT max(alpha) FROM nb__model));
{% endmacro %}
