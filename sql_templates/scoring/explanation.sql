{# The terms of a score as rows. Summed by row and class, they are the scores again. #}
{% from "data/casts.sql" import as_text %}
{% from "kinds/bag.sql" import unpacked %}
{% from "scoring/decision.sql" import index_of %}
{% from "scoring/decision.sql" import likeliest_besides %}
{% from "scoring/outputs.sql" import infinite_if_impossible %}

{% macro cells(cells) %}
[{% for cell, may_be_zoned in cells %}{{ as_text(cell, may_be_zoned) }}{{ sep(loop, ", ") }}{% endfor %}]::VARCHAR[]
{% endmacro %}

{# The contributions, with a fragment's shared equally among the row's words that have it. #}
{% macro by_word(texts, detail) %}
(
    SELECT nb__row, feature, "column", class_index, coalesce(word, value) AS value, contribution * coalesce(share, 1) AS contribution
    FROM nb__contributions LEFT JOIN (
        SELECT *, 1e0 / count(*) OVER (PARTITION BY nb__row, feature, value) AS share FROM (
{% for name, words, fragments in texts %}
            SELECT DISTINCT nb__row, {{ name | value }} COLLATE C AS feature, word, unnest({{ fragments }}) COLLATE C AS value
            FROM (SELECT DISTINCT nb__row, value AS word, [value] AS bag FROM {{ unpacked(words, sql("nb__rows"), ["nb__row"], false) | indent(12) }})
            WHERE NOT {{ detail }}{{ sep(loop, " UNION ALL") }}
{% endfor %}
        )
    ) USING (nb__row, feature, value)
)
{% endmacro %}

{# A line for each input column with the row's own value, or in `detail` for each feature.
   Either way a bag has one for each term. `named` features have values of their own making,
   which a row may know by their index. #}
{% macro lines(contributions, by_word, cells, columns, features, bags, named, detail) %}
{{ contributions }}, nb__lines AS (
    SELECT
        nb__row, class_index AS nb__index,
        CASE WHEN {{ detail }} THEN list_position({{ features | map(attribute="name") | texts }}, feature) ELSE "column" END AS nb__rank,
        CASE WHEN {{ detail }} THEN feature ELSE ({{ columns | map(attribute="name") | texts }})["column"] END COLLATE C AS nb__feature,
        CASE
            WHEN list_contains({{ bags | texts }}, feature) THEN coalesce(value, '(absent words)')
{% for name, values in named.items() %}
            WHEN {{ detail }} AND feature = {{ name | value }} THEN {% if values %}({{ values | texts }})[value::BIGINT]{% else %}value{% endif %}

{% endfor %}
            ELSE cells["column"]
        END COLLATE C AS nb__value,
        sum(contribution) AS nb__contribution
    FROM {{ by_word or sql("nb__contributions") }} JOIN (SELECT nb__row, {{ cells }} AS cells FROM nb__rows AS r) USING (nb__row)
    GROUP BY ALL
)
{% endmacro %}

{% macro explain(chain, lines, classes, prior, log_priors, keep, names, shown) %}
{{ chain.ctes }}, nb__rows AS MATERIALIZED (FROM {{ chain.last }}),
{{ lines }}, nb__terms AS (
    FROM nb__lines
    UNION ALL
    SELECT nb__row, unnest(range(1, {{ classes | length + 1 }})), 0, {{ prior | value }}, NULL, unnest({{ log_priors | doubles }}) FROM nb__rows
)
SELECT
    kept.* EXCLUDE (nb__row, nb__any),
    CASE WHEN list_has_any(list_transform({{ keep }}::VARCHAR[], lambda nb__kept: lower(nb__kept)), {{ names | value }})
        THEN error('nbsql: keep names a column like an output. Rename it in a CTE or view, with SELECT * EXCLUDE (...) or RENAME.')
        ELSE nb__row END AS {{ names[0] | name }},
    nb__feature AS {{ names[1] | name }},
    nb__value AS {{ names[2] | name }},
    {{ classes.typed }}[nb__index] AS {{ names[3] | name }},
    {{ infinite_if_impossible(sql("nb__contribution")) }} AS {{ names[4] | name }}
FROM {{ shown or sql("nb__terms") }}
{# With an inner join, the planner would hash the lines and not the rows. #}
LEFT JOIN (SELECT COLUMNS(list_concat({{ keep }}::VARCHAR[], ['nb__row'])), 1 AS nb__any FROM nb__rows) AS kept USING (nb__row)
ORDER BY nb__row ASC, nb__index ASC, nb__rank ASC, nb__value ASC NULLS FIRST
{% endmacro %}

{% macro by_feature(chain, contributions, classes, key) %}
{{ chain.ctes }}, nb__rows AS MATERIALIZED (FROM {{ chain.last }}),
{{ contributions }}
SELECT key, feature, {{ classes.stored }}[class_index] AS class, sum(contribution) AS contribution
FROM nb__contributions JOIN (SELECT nb__row, {{ key }} AS key FROM nb__rows) USING (nb__row)
GROUP BY key, feature, class_index
{% endmacro %}

{% macro compared(classes, positive) %}
{% set first = index_of(classes, positive, "positive") if positive else sql("r.nb__choice") %}
[{{ first }}, {{ likeliest_besides(first) }}]
{% endmacro %}

{# A value's evidence is what it adds to the log-odds of the first compared class over the second. #}
{% macro reasons(chain, lines, compared, in_favour, against) %}
{% set evidence %}sum(CASE WHEN nb__index = first THEN nb__contribution ELSE -nb__contribution END){% endset %}
nb__rows AS MATERIALIZED (FROM {{ chain.last }}),
{{ lines }}, nb__reasons AS (
    SELECT
        nb__row,
{% if in_favour %}
        max_by(reason, (round(reason.evidence, 9), reason.feature, coalesce(reason.value, '')), {{ [in_favour, 100000] | min }}) FILTER (reason.evidence > 0) AS nb__in_favour,
{% endif %}
{% if against %}
        min_by(reason, (round(reason.evidence, 9), reason.feature, coalesce(reason.value, '')), {{ [against, 100000] | min }}) FILTER (reason.evidence < 0) AS nb__against,
{% endif %}
    FROM (
        SELECT nb__row, {'feature': nb__feature, 'value': nb__value, 'evidence': {{ infinite_if_impossible(evidence) }}} AS reason
        FROM nb__lines JOIN (SELECT nb__row, {{ compared }}[1] AS first FROM nb__rows AS r) USING (nb__row)
        GROUP BY nb__row, nb__feature, nb__value
    )
    GROUP BY nb__row
)
{% endmacro %}

{% macro listed(side) %} coalesce({{ ("nb__" ~ side) | name }}, []) {% endmacro %}
