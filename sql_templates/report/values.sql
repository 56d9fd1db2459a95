{# The few values of one feature that a report shows. #}

{# (value, n, its share of the class at each of `indexes`).
   Without `most`, all in their own order; else the commonest. The commonest words are fillers,
   so `by_contrast` takes those whose shares differ most. #}
{% macro shares(conditionals, classes, indexes, most, by_contrast) %}
WITH listed AS (
    SELECT value, sum(n) AS n, min(position) AS position, [
{% for class_index in indexes %}
        coalesce(sum(probability) FILTER (class = {{ classes.stored }}[{{ class_index }}]), 0),
{% endfor %}
    ] AS shares
    FROM (SELECT *, row_number() OVER () AS position FROM ({{ conditionals }}))
    GROUP BY value
)
SELECT value, n, shares
FROM listed
{% if most %}
ORDER BY round({% if by_contrast %}sqrt(list_max(shares)) - sqrt(list_min(shares)){% else %}n{% endif %}, 9) DESC, position ASC
LIMIT {{ most }}
{% else %}
ORDER BY position ASC
{% endif %}
{% endmacro %}

{% macro size(cells) %} {{ cells }} SELECT count(*) FROM by_value {% endmacro %}

{% macro probe_rows(columns, probes) %}
(
    FROM (VALUES
{% for probe in probes %}
        ({% for cell in probe.cells %}{{ cell | value }}{{ sep(loop) }}{% endfor %}){{ sep(loop) }}
{% endfor %}
    ) AS probes({{ columns | map(attribute="name") | map("name") | join }})
)
{% endmacro %}

{# For each explained row, what its values add to each class, by class_index. #}
{% macro contributions(explanation, classes, prior) %}
SELECT list(total ORDER BY class_index ASC)
FROM (
    SELECT "row", class_index, coalesce(sum(contribution) FILTER (feature <> {{ prior | value }}), 0) AS total
    FROM ({{ explanation }}) AS explained JOIN {{ classes.relation }} AS known ON known.class = explained.class::{{ classes.stored_type }}
    GROUP BY "row", class_index
)
GROUP BY "row"
ORDER BY "row" ASC
{% endmacro %}
