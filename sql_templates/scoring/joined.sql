{# Each value of each row, joined to the model's tables. The terms are described in joined.py. #}
{% from "kinds/bag.sql" import frequencies, tfidf %}
{% from "kinds/categorical.sql" import key %}
{% from "kinds/gaussian.sql" import log_density %}
{% from "scoring/tables.sql" import by_value, held_by_value, log_p %}

{% macro contributions(rows, asked, features, terms, held, defaults, gaussians, scorer, correlated) %}
{% set entries, bags, measured, formulas = terms %}
{% set default %}({{ defaults.values() | list | matrix }})[list_position({{ defaults | texts }}, feature)][class_index]{% endset %}
nb__asked AS (SELECT nb__row, unnest({{ asked }}) AS class_index FROM {{ rows }} AS r),
nb__features AS (
    SELECT unnest({{ features | map(attribute="name") | texts }}) COLLATE C AS feature, unnest({{ features | map(attribute="weight") | list | doubles }}) AS weight
),
{% if entries or bags %}
{{ known_values(rows, entries, bags, held, defaults, scorer, correlated) }},
{% endif %}
nb__contributions AS (  -- weight(feature) * ln P(value | class), for each value and class
    SELECT nb__row, feature, "column", value, class_index, weight * coalesce(log_p, 0) AS contribution
    FROM (
        SELECT 0 AS nb__row, '' COLLATE C AS feature, 0 AS "column", '' COLLATE C AS value, 0 AS class_index, 0e0 AS log_p WHERE false
{% if entries or bags %}
        UNION ALL
        SELECT nb__row, feature, "column", value, class_index, amount * {{ log_p(sql("class_index"), default if defaults else 0) }}
        FROM nb__known JOIN nb__asked USING (nb__row)
{% endif %}
{% if measured %}
        UNION ALL
        SELECT nb__row, feature, "column", NULL, class_index, {{ log_density(sql("x"), sql("mean"), sql("variance"), sql("mean_rest")) }}
        FROM (
            SELECT nb__row, {{ names_and_columns(measured) }}, unnest([{{ measured | map(attribute="value") | join }}]) AS x
            FROM {{ rows }} AS r
        )
        JOIN nb__asked USING (nb__row)
        JOIN ({{ gaussians | indent(12) }}) USING (feature, class_index)
{% endif %}
{% for feature, columns, formula in formulas %}
        UNION ALL
        SELECT nb__row, {{ feature | value }}, unnest({{ columns | integers }}), NULL, nb__index,
            {% if formula.by_column %}unnest({{ formula.by_column(sql("nb__index")) | indent(12) }}){% else %}{{ formula.score(sql("nb__index")) }}{% endif %}

        FROM (SELECT *, unnest({{ asked }}) AS nb__index FROM {{ rows }} AS r) AS r
{% endfor %}
    ) JOIN nb__features USING (feature)
)
{% endmacro %}

{% macro names_and_columns(entries) %}
unnest({{ entries | map(attribute="feature") | texts }}) COLLATE C AS feature, unnest({{ entries | map(attribute="column") | integers }}) AS "column"
{% endmacro %}

{# An unknown word drops out. An unknown level stays, and adds nothing. #}
{% macro known_values(rows, entries, bags, held, defaults, scorer, correlated) %}
{% set spelt = bags | selectattr("2.by_spelling") | map("first") | list %}
nb__values AS MATERIALIZED (  -- Each row's values, and how much it has of each
{% if entries %}
    SELECT
        nb__row, {{ names_and_columns(entries) }}, false AS is_term, false AS is_scaled,
        unnest([{% for entry in entries %}{{ entry.amount }}{{ sep(loop, ", ") }}{% endfor %}]::DOUBLE[]) AS amount,
        unnest([
{% for entry in entries %}
            ({{ entry.value | indent(12) }})::VARCHAR{{ sep(loop) }}
{% endfor %}
        ]) COLLATE C AS value
    FROM {{ rows }} AS r
{% endif %}
{% for feature, column, bag in bags %}
    {{ sql("UNION ALL BY NAME" if entries or not loop.first else "") }}
    SELECT *, {{ feature | value }} COLLATE C AS feature, {{ column }} AS "column", {{ not bag.by_spelling }} AS is_term, {{ bag.tfidf or bag.normalised }} AS is_scaled
    FROM {{ frequencies(bag, rows, ["nb__row"]) | indent }}
{% endfor %}
),
{% set listed %}
{% if held %}
    SELECT *, value AS key FROM ({{ held_by_value(held, scorer.classes) | indent(8) }})
{% endif %}
{% if defaults %}
    {{ sql("UNION ALL BY NAME" if held else "") }}
{% if "indexed" in scorer.tables %}
    FROM {{ scorer.tables.indexed }} SEMI JOIN nb__values ON id = hash(nb__values.feature, nb__values.value)
{% else %}
    {{ stored_by_value(scorer, defaults, spelt, not correlated) | indent }}
{% endif %}
{% endif %}
{% endset %}
nb__known AS (
    SELECT *{% if bags %} REPLACE (CASE WHEN is_scaled THEN amount / sqrt(sum(amount * amount) OVER (PARTITION BY nb__row, feature)) ELSE amount END AS amount){% endif %}

    FROM (
        SELECT
            nb__row, found.feature, coalesce(listed."column", found."column") AS "column", found.value, is_scaled,
            CASE WHEN idf IS NULL THEN amount ELSE {{ tfidf() }} END AS amount, classes, log_ps, base
        FROM nb__values AS found
        LEFT JOIN (
            {{ listed | indent(8) }}
        ) AS listed ON listed.feature = found.feature AND listed.key IS NOT DISTINCT FROM found.value
        WHERE listed.feature IS NOT NULL OR NOT is_term
    )
)
{% endmacro %}

{% macro stored_by_value(scorer, features, spelt, only_the_rows) %}
{% set stored_key %}{% if spelt %}CASE WHEN list_contains({{ spelt | texts }}, feature) THEN {{ key() }} ELSE value END{% else %}value{% endif %}{% endset %}
{% set pairs %}
(
    FROM (SELECT *, {{ stored_key }} AS key FROM {{ scorer.tables.log_probabilities }}) AS pairs
{% if only_the_rows %}
    SEMI JOIN nb__values ON nb__values.feature = pairs.feature AND nb__values.value IS NOT DISTINCT FROM pairs.key
{% endif %}
    WHERE pairs.feature IN {{ features | texts }}
)
{% endset %}
SELECT *, {{ stored_key }} AS key, NULL::BIGINT AS "column"
FROM ({{ by_value(pairs, scorer.classes) | indent }})
{% endmacro %}

{% macro sums(contributions) %}
nb__summed AS (
    WITH {{ contributions | indent }}
    SELECT nb__row, list(total ORDER BY class_index ASC) AS nb__sums
    FROM (SELECT nb__row, class_index, sum(contribution) AS total FROM nb__contributions GROUP BY nb__row, class_index)
    GROUP BY nb__row
)
{% endmacro %}

{% macro every_class(classes) %} range(1, {{ classes | length + 1 }}) {% endmacro %}

{% macro left_join(relation) %} LEFT JOIN {{ relation }} USING (nb__row) {% endmacro %}
