{# Each value of each row, joined to the model's tables. joined.py describes the arguments. #}
{% from "kinds/bag.sql" import frequencies, tfidf, unpacked %}
{% from "kinds/categorical.sql" import key %}
{% from "kinds/gaussian.sql" import log_density %}
{% from "scoring/tables.sql" import by_value, held_by_value, log_p %}

{% macro contributions(rows, asked, terms, listed, defaults, gaussians, classes) %}
{% set default %}({{ defaults.values() | list | matrix }})[list_position({{ defaults | texts }}, feature)][class_index]{% endset %}
{% set each_class %}{% if asked %}JOIN (SELECT nb__row, unnest({{ asked }}) AS class_index FROM {{ rows }} AS r) USING (nb__row){% else %}CROSS JOIN range(1, {{ classes + 1 }}) AS classes(class_index){% endif %}{% endset %}
{% if listed %}
{{ known_values(rows, terms, listed) }},
{% endif %}
nb__contributions AS (  -- weight(feature) * ln P(value | class), for each value and class
    SELECT 0 AS nb__row, '' COLLATE C AS feature, 0 AS "column", '' COLLATE C AS value, 0 AS class_index, 0e0 AS contribution WHERE false
{% if listed %}
    UNION ALL
    SELECT nb__row, feature, "column", value, class_index, coalesce(weight * amount * {{ log_p(sql("class_index"), default if defaults else 0) }}, 0)
    FROM nb__known {{ each_class }}
{% endif %}
{% if terms.measured %}
    UNION ALL
    SELECT nb__row, feature, "column", NULL, class_index, weight * {{ log_density(sql("x"), sql("mean"), sql("variance"), sql("mean_rest")) }}
    FROM (SELECT nb__row, {{ described(terms.measured) }}, unnest([{{ terms.measured | map(attribute="value") | join }}]) AS x FROM {{ rows }} AS r)
    {{ each_class }}
    JOIN ({{ gaussians | indent(8) }}) USING (feature, class_index)
{% endif %}
{% for feature, columns, formula in terms.formulas %}
    UNION ALL
    SELECT nb__row, {{ feature.name | value }}, unnest({{ columns | integers }}), NULL, nb__index,
        {{ feature.weight }} * {% if formula.by_column %}unnest({{ formula.by_column(sql("nb__index")) | indent(8) }}){% else %}{{ formula.score(sql("nb__index")) }}{% endif %}

    FROM (SELECT *, unnest({% if asked %}{{ asked }}{% else %}range(1, {{ classes + 1 }}){% endif %}) AS nb__index FROM {{ rows }} AS r) AS r
{% endfor %}
)
{% endmacro %}

{% macro described(entries) %}
unnest({{ entries | map(attribute="feature.name") | texts }}) COLLATE C AS feature, unnest({{ entries | map(attribute="feature.weight") | list | doubles }}) AS weight, unnest({{ entries | map(attribute="column") | integers }}) AS "column"
{% endmacro %}

{# An unknown word drops out. An unknown level stays, and adds nothing. #}
{% macro known_values(rows, terms, listed) %}
{% set scaled = terms.bags | selectattr("2.is_scaled") | map(attribute="0.name") | list %}
nb__values AS MATERIALIZED (  -- Each row's values, and how much it has of each
{% if terms.entries %}
    SELECT
        nb__row, {{ described(terms.entries) }}, false AS is_term,
        unnest([{% for entry in terms.entries %}{{ entry.amount }}{{ sep(loop, ", ") }}{% endfor %}]::DOUBLE[]) AS amount,
        unnest([
{% for entry in terms.entries %}
            ({{ entry.value | indent(12) }})::VARCHAR{{ sep(loop) }}
{% endfor %}
        ]) COLLATE C AS value
    FROM {{ rows }} AS r
{% endif %}
{% for feature, column, bag in terms.bags %}
    {{ sql("UNION ALL BY NAME" if terms.entries or not loop.first else "") }}
    SELECT *, {{ feature.name | value }} COLLATE C AS feature, {{ feature.weight }} AS weight, {{ column }} AS "column", {{ not bag.by_spelling }} AS is_term
    FROM {{ (frequencies(bag, rows, ["nb__row"]) if bag.tfidf else unpacked(bag, rows, ["nb__row"], false)) | indent }}
{% endfor %}
), nb__known AS (  -- Their log-probabilities, as a list over the classes that have one
    SELECT *{% if scaled %} REPLACE (CASE WHEN list_contains({{ scaled | texts }}, feature) THEN amount / sqrt(sum(amount * amount) OVER (PARTITION BY nb__row, feature)) ELSE amount END AS amount){% endif %}

    FROM (
        SELECT
            nb__row, found.feature, weight, coalesce(listed."column", found."column") AS "column", found.value,
            CASE WHEN idf IS NULL THEN amount ELSE {{ tfidf() }} END AS amount, classes, log_ps, base
        FROM nb__values AS found
        LEFT JOIN (
            {{ listed | join("\nUNION ALL BY NAME\n") | indent(12) }}
        ) AS listed ON listed.feature = found.feature AND listed.key IS NOT DISTINCT FROM found.value
        WHERE listed.feature IS NOT NULL OR NOT is_term
    )
)
{% endmacro %}

{# Three places to find the log-probabilities in, by value: the query itself, the model's table,
   and an indexed copy of what `stored` gives. #}
{% macro held(tables, classes) %}
SELECT *, value AS key FROM ({{ held_by_value(tables, classes) | indent }})
{% endmacro %}

{% macro stored(table, classes, features, by_spelling, only_the_rows) %}
{% set stored_key %}{% if by_spelling %}CASE WHEN list_contains({{ by_spelling | texts }}, feature) THEN {{ key() }} ELSE value END{% else %}value{% endif %}{% endset %}
{% set pairs %}
(
    FROM (SELECT *, {{ stored_key }} AS key FROM {{ table | indent }}) AS pairs
{% if only_the_rows %}
    SEMI JOIN nb__values ON nb__values.feature = pairs.feature AND nb__values.value IS NOT DISTINCT FROM pairs.key
{% endif %}
    WHERE list_contains({{ features | texts }}, pairs.feature)
)
{% endset %}
SELECT *, {{ stored_key }} AS key, NULL::BIGINT AS "column" FROM (
    {{ by_value(pairs, classes) | indent }}
)
{% endmacro %}

{% macro indexed(table) %}
SELECT unnest(packed::STRUCT(feature VARCHAR, key VARCHAR, idf DOUBLE, base DOUBLE, classes BIGINT[], log_ps DOUBLE[], "column" BIGINT))
FROM {{ table }} SEMI JOIN nb__values ON id = hash(nb__values.feature, nb__values.value)
{% endmacro %}

{% macro sums(contributions) %}
nb__summed AS (
    WITH {{ contributions | indent }}
    SELECT nb__row, list(total ORDER BY class_index ASC) AS nb__sums
    FROM (SELECT nb__row, class_index, sum(contribution) AS total FROM nb__contributions GROUP BY nb__row, class_index)
    GROUP BY nb__row
)
{% endmacro %}

{% macro left_join(relation) %} LEFT JOIN {{ relation }} USING (nb__row) {% endmacro %}
