{# Rows go through steps, each a CTE that adds working columns to the row `r`. #}
{% from "data/casts.sql" import define %}
{% from "scoring/joins.sql" import joined, matched, sums %}

{% macro cell(name) %} r.{{ name }} {% endmacro %}
{% macro unnumbered(rows) %} (SELECT * EXCLUDE (nb__row), nb__row AS nb__example FROM {{ rows }}) {% endmacro %}
{% macro subquery_of(query) %} ({{ query }}) {% endmacro %}
{% macro row_number() %} row_number() OVER () {% endmacro %}

{# Only a macro has names to refuse here: Python checks them before anything runs. #}
{% macro input(relation, position, refused) %}
SELECT {% if refused is none %}*{% else %}{{ columns_not_named(refused) }}{% endif %}{% if position %}, {{ position }} AS nb__row{% endif %} FROM {{ relation }}
{% endmacro %}

{# error() may not run while a query is bound, but a failing cast shows its text just as well. #}
{% macro columns_not_named(names) %}
COLUMNS(lambda nb__name: (CASE
        WHEN list_contains({{ names | texts }}, lower(nb__name)) OR starts_with(lower(nb__name), 'nb__')
        THEN 'nbsql: The source has a column named ' || nb__name || ', like an output. Leave it out first, with SELECT * EXCLUDE (...) in a CTE or view.'
        ELSE 'true' END)::BOOLEAN)
{% endmacro %}

{% macro chain(input, readings, scorer, steps, summed) %}
WITH nb__input AS {% if scorer.joins %}MATERIALIZED {% endif %}(
    {{ input }}
),
nb__read AS NOT MATERIALIZED (
    SELECT
        *,
        {{ define(readings) }}
    FROM nb__input AS r
),
nb__encoded AS NOT MATERIALIZED (
    SELECT
        *,
        {{ define(scorer.codes) }}
    FROM nb__read AS r
),
{% for join in scorer.joins %}
{{ matched(join, scorer.tables[join.table]) }},
{% if summed %}
{{ sums(join, scorer.classes | length) }},
{% endif %}
{% endfor %}
{% set last = namespace(name="nb__encoded" | name) %}
{% if scorer.joins and summed %}
nb__joined AS NOT MATERIALIZED (
    {{ joined(scorer.joins) }}
),
{% set last.name = "nb__joined" | name %}
{% endif %}
{% for name, variables in steps %}
{{ name }} AS NOT MATERIALIZED (
    SELECT
        *,
        {{ define(variables) }}
    FROM {{ last.name }} AS r
),
{% set last.name = name %}
{% endfor %}
nb__last AS (FROM {{ last.name }})
{% endmacro %}

{# The input's own columns and the outputs, in the input's order. #}
{% macro rows_out(chain, outputs, ordered, reasons=none) %}
{{ chain }}{% if reasons %},
{{ reasons }}{% endif %}

SELECT
    COLUMNS(lambda nb__name: NOT starts_with(nb__name, 'nb__')),
{% for name, expression in outputs.items() %}
    {{ expression }} AS {{ name | name }},
{% endfor %}
FROM nb__last AS r{% if reasons %} LEFT JOIN nb__reasons USING (nb__row){% endif %}

{% if ordered %}
ORDER BY nb__row ASC
{% endif %}
{% endmacro %}

{% macro field(record, column) %} {{ record }}[{{ column | value }}] {% endmacro %}

{% macro one_row(record, columns) %}
(SELECT {% for column in columns %}{{ field(record, column) }} AS {{ column | name }}, {% endfor %})
{% endmacro %}

{% macro subquery(chain, result) %}
({{ chain }}
SELECT {{ result }} FROM nb__last AS r)
{% endmacro %}

{# SQL has no local variables, but a lambda over a list of one struct serves. #}
{% macro nested(readings, layers, result) %}
list_transform({% for _ in layers %}list_transform({% endfor %}

    [{{ packed(readings) }}],
{% for variables in layers %}
    lambda r: {{ packed(variables) }}),
{% endfor %}
    lambda r: {{ result }})[1]
{% endmacro %}

{% macro packed(variables) %}
struct_pack(
{% for variable in variables %}
        {{ variable.name }} := {{ variable.expression }}{{ sep(loop) }}
{% else %}
        nothing := 0
{% endfor %}
    )
{% endmacro %}
