{# The query that scores one row of `source`, in SQL that PostgreSQL and SQLite run alike. #}
{% from "kinds/bag.sql" import tfidf %}

{% macro cell(column) %} source.{{ column | name }} {% endmacro %}
{% macro working(name) %} r.{{ name }} {% endmacro %}
{% macro not_negative(x, failure, count) %} CASE WHEN {{ x }} < 0 THEN {{ failure }} ELSE {{ count }} END {% endmacro %}

{% macro entries(entries, counted) %}
SELECT value, {{ counted }} AS amount FROM ({{ entries }}) AS entries WHERE amount <> 0
{% endmacro %}

{# Only a cell that matches no level exactly is respelt. #}
{% macro find(text, few, gap, ways, unknown, table, list) %}
coalesce(
{% if few %}
    CASE {{ text }}{% for level, index in few.items() %} WHEN {{ level }} THEN {{ index }}{% endfor %} END,
{% endif %}
    CASE WHEN {{ text }} IS NULL THEN {{ gap or unknown }} END,
{% for spelling, is_plain, _ in ways %}
    (SELECT position FROM {{ table }} WHERE list = {{ list }} AND is_plain = {{ is_plain }} AND spelling = {{ spelling }} LIMIT 1),
{% endfor %}
    {{ unknown }})
{% endmacro %}

{% macro place(offset, index) %} {{ offset }} + {{ index }} {% endmacro %}
{% macro element(array, place, amount) %} {% if amount %}{{ amount }} * {% endif %}{{ array }}[{{ place }}] {% endmacro %}
{% macro joined(alias, column, amount) %} {% if amount %}{{ amount }} * {% endif %}{{ alias | name }}.{{ column }} {% endmacro %}
{% macro join_value(table, alias, place) %} LEFT JOIN {{ table }} AS {{ alias | name }} ON {{ alias | name }}.id = {{ place }} {% endmacro %}

{# Unknown terms drop out. A class that does not list a term has its default. #}
{% macro join_sums(bag, join_term, defaults, alias) %}
CROSS JOIN (
    SELECT
{% for column, default in defaults.items() %}
        coalesce(sum(amount * coalesce({{ column }}, {{ default }})){% if bag.scaled %} / sqrt(sum(amount * amount)){% endif %}, 0) AS {{ column }}{{ sep(loop) }}
{% endfor %}
    FROM (
        SELECT {{ tfidf() if bag.tfidf else sql("amount") }} AS amount, known.*
        FROM (
            SELECT value, {% if bag.distinct %}CAST(1 AS double precision){% else %}sum(amount){% endif %} AS amount
            FROM (
                {{ bag.terms | indent(16) }}
            ) AS terms
            GROUP BY value
        ) AS terms
        {{ join_term }}
    ) AS found
) AS {{ alias | name }}
{% endmacro %}

{% macro log_prior(prior, impossible) %}
{% if prior %}ln(CAST({{ prior }} AS double precision)){% else %}CAST({{ impossible }} AS double precision){% endif %}
{% endmacro %}

{% macro score(so_far, weights, addends) %}
{{ so_far }}
{% for weight, addend in zip(weights, addends) %}
    + {% if weight %}{{ weight }} * {% endif %}{{ addend }}
{% endfor %}
{% endmacro %}

{# As in scoring/decision.sql, but PostgreSQL's exp raises an error rather than underflow. #}
{% macro unnormalised(score, top) %}
CASE WHEN {{ top }} NOT BETWEEN -1e150 AND 1e300 THEN NULL WHEN {{ score }} - {{ top }} < -700 THEN 0 ELSE exp({{ score }} - {{ top }} + 2048 - 2048) END
{% endmacro %}

{# `fence` keeps the planner from copying a step's expressions into each of their uses. #}
{% macro chain(steps, fence) %}
{% set headings = {
    "read": "Read each column as training did",
    "derived": "Check the counts, bound the numbers and read the calendar",
    "found": "Find each feature's value, by its position among that feature's rows",
    "combined": "Clip the numbers, follow the rules and sum the densities",
    "compared": "Finish the features that have several columns",
    "scored": "ln P(class) + the sum of weight * ln P(value | class)",
    "top": "Find the best score",
    "exponentiated": "Leave log space; a row that no class can explain gets NULL",
} %}
WITH {% for step in steps %}{{ ("nb__" ~ step.label) | name }} AS (  {{ headings[step.label.split("_")[0]] | comment }}
    SELECT{% for name in step.carried %} r.{{ name }},{% endfor %}

{% for name, expression in step.defined.items() %}
        {{ expression | indent(8) }} AS {{ name }}{{ sep(loop) }}
{% endfor %}
{% if step.joins or not loop.first %}
    FROM {{ sql("(SELECT 1)") if loop.first else ("nb__" ~ loop.previtem.label) | name }} AS r
{% endif %}
{% for join in step.joins %}
    {{ join | indent }}
{% endfor %}
    {{ fence }}
){{ sep(loop, ", ") }}
{%- endfor %}
{% endmacro %}

{# The chosen class's index, its probability, and those of the `outputs`. A tie goes to the first. #}
{% macro answer(unnormalised, outputs) %}
CASE 1{% for each in unnormalised %} WHEN {{ each }} THEN {{ loop.index }}{% endfor %} END,
1 / r.nb__total{% for _, each in outputs %}, {{ each }} / r.nb__total{% endfor %}
{% endmacro %}

{% macro totalled(unnormalised, fence) %}
(SELECT *, {{ unnormalised | total | indent }} AS nb__total FROM "nb__exponentiated" AS r {{ fence }}) AS r
{% endmacro %}

{% macro prediction(index, labels) %}
CASE {{ index }}{% for label in labels %} WHEN {{ loop.index }} THEN {{ label }}{% endfor %} END AS prediction
{% endmacro %}

{% macro heading(script, engine) %}
{{ ("The naive Bayes model " ~ script.model ~ ", exported by nbsql for " ~ engine ~ ". It replaces an earlier export.") | comment }}
{{ (script.name("predictions") ~ " has the columns of " ~ script.source ~ ", then prediction and probability.") | comment }}
{{ (script.name("probabilities") ~ " also has each class's probability.") | comment }}
{% endmacro %}

{% macro values(rows) %}
VALUES
{% for row in rows %}
    ({{ row | join }}){{ sep(loop) }}
{% endfor %}
{% endmacro %}
