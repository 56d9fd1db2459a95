{# The query that scores one row of `source`, in SQL that PostgreSQL and SQLite run alike. #}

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
