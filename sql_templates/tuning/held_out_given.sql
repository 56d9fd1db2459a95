{# Held-out contributions of any other kind, from the scorer's explanations. #}
{% from "tuning/held_out.sql" import places %}

{% macro as_examples(examples) %} (SELECT * EXCLUDE (nb__fold) FROM {{ examples.relation }}) {% endmacro %}
{% macro first(relation, rows) %} (FROM {{ relation }} WHERE nb__row <= {{ rows }}) {% endmacro %}

{% macro no_lines() %}
SELECT 0::BIGINT AS candidate, 0::BIGINT AS row, 0::BIGINT AS place, 0::DOUBLE AS x LIMIT 0
{% endmacro %}

{% macro insert_lines(table, chain, lines, candidate_by_rank, fold_classes, classes) %}
INSERT INTO {{ table }}
{{ chain }},
{{ lines }}
SELECT ({{ candidate_by_rank | integers }})[nb__line.rank], nb__example, place, sum(nb__line.contribution)
FROM nb__lines JOIN {{ classes.places }} AS places ON places.class = {{ fold_classes.stored }}[nb__at]
WHERE nb__line.rank > 0
GROUP BY ALL
{% endmacro %}

{# Measured from the row's best class and bounded, since a kind may rule a class out. #}
{% macro from_lines(lines, numbers, classes, rows) %}
SELECT candidate, row, place, coalesce(greatest(
    coalesce(x, min(x) OVER same) - max(x) OVER same, CASE WHEN x IS NOT NULL THEN -1e3 END), 0)
FROM (SELECT unnest({{ numbers | integers }}) AS candidate)
CROSS JOIN range(1, {{ rows + 1 }}) AS rows(row)
CROSS JOIN {{ places(classes) }}
LEFT JOIN {{ lines }} USING (candidate, row, place)
WINDOW same AS (PARTITION BY candidate, row)
{% endmacro %}
