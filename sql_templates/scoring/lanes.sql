{# One thread reads a row group, but the branches of a union run side by side. #}
{% from "data/casts.sql" import define %}

{% macro own_columns(relation, position, names) %}
(SELECT {{ position }} AS nb__row, {{ names | map("name") | join }} FROM {{ relation }})
{% endmacro %}

{% macro lane(chain, scores) %}
{{ chain.ctes }}
SELECT nb__row, {{ scores | join }} FROM {{ chain.last }} AS r
{% endmacro %}

{% macro sums(lanes, scores) %}
(  -- Each lane scores some of the columns
SELECT nb__row{% for each in scores %}, sum({{ each.name }}) AS {{ each.name }}{% endfor %}

FROM (
({{ lanes | join(")\nUNION ALL\n(") }})
) AS lanes(nb__row, {{ scores | map(attribute="name") | join }})
GROUP BY nb__row
)
{% endmacro %}

{# Unlike a join by key, this leaves the wide rows in order, so that they need no sort. #}
{% macro beside(chain, name, relation, position, extra) %}
{{ chain.ctes }}, {{ name }} AS NOT MATERIALIZED (  -- Put each result beside its row
    SELECT * EXCLUDE (nb__row), {{ define(extra) }}
    FROM {{ relation }} AS r POSITIONAL JOIN (FROM {{ chain.last }} ORDER BY nb__row ASC)
    WHERE CASE WHEN nb__row = {{ position }} THEN true ELSE error('nbsql: The source changed while it was read.') END
)
{% endmacro %}
