{# One thread reads a row group, but the sides of a join are built side by side. #}

{% macro own_columns(relation, position, names) %}
(SELECT {{ position }} AS nb__row, {{ names | map("name") | join }} FROM {{ relation }})
{% endmacro %}

{% macro lane(chain, scores) %}
{{ chain.ctes }}
SELECT nb__row{% for score in scores %}, {{ score }} AS nb__score{{ loop.index }}{% endfor %}

FROM {{ chain.last }} AS r
{% endmacro %}

{% macro part(lane, class_index) %} nb__lane{{ lane }}.nb__score{{ class_index }} {% endmacro %}

{# Unlike a join by key, this keeps the rows in order, and adds the lanes in one order for all.
   When a LIMIT stops the source, the rest of the lanes still comes, beside NULLs. #}
{% macro summed(relation, position, lanes, scores) %}
{% from "data/casts.sql" import define %}
(
SELECT r.*,
    {{ define(scores) }}
FROM (SELECT *, {{ position }} AS nb__position FROM {{ relation }}) AS r
{% for lane in lanes %}
POSITIONAL JOIN (  -- Score some of the columns
{{ lane }}
) AS nb__lane{{ loop.index }}
{% endfor %}
WHERE CASE WHEN nb__position IS NULL THEN false
    WHEN {% for _ in lanes %}nb__lane{{ loop.index }}.nb__row = nb__position {{ sep(loop, "AND ") }}{% endfor %}

    THEN true ELSE error('nbsql: The source changed while it was read.') END
)
{% endmacro %}
