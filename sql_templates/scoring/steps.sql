{# Rows go through steps, each of which adds working columns to the row `r`. #}
{% from "data/casts.sql" import define %}

{% macro chain(ctes) %} WITH {{ ctes | join }} {% endmacro %}

{# Reading the input twice makes DuckDB store it, and all threads share a stored result. #}
{% macro spread() %}
nb__spread AS NOT MATERIALIZED (FROM nb__input WHERE (SELECT count(*) FROM nb__input) > 0)
{% endmacro %}

{# Text that seems to depend on a macro's parameter is parsed when that is called, not in every fit. #}
{% macro deferred(query, parameter=sql("nb__source")) %}
FROM query(concat(CASE WHEN {{ parameter }} ISNULL THEN ' ' END, {{ query | as_text }}))
{% endmacro %}

{% macro deferred_steps(relation, run) %}
{% set query %}WITH {{ steps(relation, run) }}
FROM {{ run[-1].name }}{% endset %}
{{ run[-1].name }} AS NOT MATERIALIZED ({{ deferred(query) }})
{% endmacro %}

{# A cross join builds the constants only once, but under a filter it can lose the rows' order. #}
{% macro steps(relation, run, any_order=false) %}
{% for step in run %}
{% set earlier = relation if loop.first else loop.previtem.name %}
{% for cte in step.before %}{{ cte }}, {% endfor %}
{{ step.name }} AS {% if not step.is_stored %}NOT {% endif %}MATERIALIZED (  {{ step.heading | comment }}
{% set kept %}*{% if step.held %} EXCLUDE ({{ step.held | map(attribute="name") | join }}){% endif %}{% endset %}
{% if step.is_short %}
    SELECT {{ kept }}{% for variable in step.variables %}, {{ variable.expression | indent }} AS {{ variable.name }}{% endfor %}

{% else %}
    SELECT {{ kept }},
        {{ define(step.variables) }}
{% endif %}
{% if not step.held %}
    FROM {{ earlier }} AS r
{% elif any_order %}
    FROM {{ earlier }} AS r CROSS JOIN (SELECT
        {{ define(step.held) }})
{% else %}
    FROM (SELECT *,
        {{ define(step.held) }}
        FROM {{ earlier }}) AS r
{% endif %}
{% for join in step.joins %}
    {{ join }}
{% endfor %}
){{ sep(loop, ", ") }}
{%- endfor %}
{% endmacro %}

{# A macro cannot know whether its caller's connection keeps rows in order, so it has a branch
   for each answer. DuckDB drops the other one. #}
{% macro input(relation, numbered, position, refused, stored) %}
{% set columns = columns_not_named(refused) if refused else sql("*") %}
nb__input AS {{ sql("MATERIALIZED" if stored else "NOT MATERIALIZED") }} (
{% if numbered %}
    SELECT {{ columns }}, {{ position or sql("row_number() OVER ()") }} AS nb__row FROM {{ relation }}
{% else %}
    SELECT {{ columns }} FROM {{ relation }} WHERE current_setting('preserve_insertion_order')
    UNION ALL
    (FROM {{ relation }} WHERE NOT current_setting('preserve_insertion_order') ORDER BY row_number() OVER () ASC)
{% endif %}
)
{% endmacro %}

{# error() may not run while a query is bound, but a failing cast shows its text just as well. #}
{% macro columns_not_named(names) %}
COLUMNS(lambda nb__name: (CASE WHEN list_contains({{ names | texts }}, lower(nb__name) COLLATE C) OR starts_with(lower(nb__name) COLLATE C, 'nb__')
        THEN 'nbsql: The source has a column named ' || nb__name || ', like an output. Leave it out first, with SELECT * EXCLUDE (...) in a CTE or view.'
        ELSE 'true' END)::BOOLEAN)
{% endmacro %}

{# SQL has no local variables, but a lambda over a list of one struct serves. #}
{% macro nested(layers, result) %}
{% for _ in layers %}list_transform({% endfor %}

{% for variables in layers %}
    {{ sql("[" if loop.first else "lambda r: ") }}struct_pack(
{% for variable in variables %}
        {{ variable.name }} := {{ variable.expression | indent(8) }}{{ sep(loop) }}
{% else %}
        nothing := 0
{% endfor %}
    ){{ sql("]" if loop.first else ")") }},
{% endfor %}
    lambda r: {{ result | indent }})[1]
{% endmacro %}

{% macro renumbered(rows) %} (SELECT * EXCLUDE (nb__row), nb__row AS nb__example FROM {{ rows }}) {% endmacro %}

{% macro first(rows, count) %} (FROM {{ rows }} LIMIT {{ count }}) {% endmacro %}
