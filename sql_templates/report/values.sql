{# The few values of one feature that a report shows. #}

{# (value, n, its share of the class at each of `places`, how many values there are).
   Without `most`, all in their own order; else the commonest. The commonest words are fillers,
   so `by_contrast` takes those whose shares differ most. #}
{% macro shares(conditionals, classes, places, most, by_contrast) %}
WITH by_value AS (
    SELECT value, sum(n) AS n, min(position) AS position, [
{% for place in places %}
        coalesce(sum(probability) FILTER (class = {{ classes.stored }}[{{ place }}]), 0),
{% endfor %}
    ] AS shares
    FROM (SELECT *, row_number() OVER () AS position FROM ({{ conditionals }}))
    GROUP BY value
)
SELECT value, n, shares, (SELECT count(*) FROM by_value)
FROM by_value
{% if most %}
ORDER BY {% if by_contrast %}sqrt(list_max(shares)) - sqrt(list_min(shares)){% else %}n{% endif %} DESC, position
LIMIT {{ most }}
{% else %}
ORDER BY position ASC
{% endif %}
{% endmacro %}

{# (term, place) for the classes at `places`. #}
{% macro terms_of(telling_values, classes, places) %}
SELECT value, list_position({{ classes.stored }}, class) AS place
FROM ({{ telling_values }})
WHERE list_contains({{ places | integers }}, place)
{% endmacro %}

{% macro probe_rows(readings, probes) %}
(
    FROM (VALUES
{% for probe in probes %}
        ({% for cell in probe.cells %}{{ cell | value }}{{ sep(loop) }}{% endfor %}){{ sep(loop) }}
{% endfor %}
    ) AS probes({{ readings | map(attribute="column.name") | map("name") | join }})
)
{% endmacro %}

{# For each explained row, what its values add to each class, by place. #}
{% macro contributions(explanation, classes, prior) %}
SELECT list(total ORDER BY list_position({{ classes.stored }}, class::{{ classes.stored_type }}) ASC)
FROM (
    SELECT "row", class, coalesce(sum(contribution) FILTER (feature <> {{ prior | value }}), 0) AS total
    FROM ({{ explanation }})
    GROUP BY "row", class
)
GROUP BY "row"
ORDER BY "row" ASC
{% endmacro %}
