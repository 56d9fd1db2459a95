{# Log loss and its gradient. Contributions are kept twice, by candidate and by row, so that both
   directions are dot products. #}

{% macro by_row(sample, contributions, candidates, rows, without) %}
{% set classes = sample.classes | length %}
WITH flat AS (SELECT flatten(list(contributions ORDER BY candidate ASC)) AS cells FROM {{ contributions }})
SELECT
    nb__row AS row, nb__place AS place, nb__fold AS fold, nb__weight / {{ sample.unit }} AS share,
    {% if without is none %}share{% else %}CASE WHEN fold = {{ without }} THEN 0 ELSE share END{% endif %} AS weight,
    list_transform(range((row - 1) * {{ classes }} + 1, row * {{ classes }} + 1), lambda first:
        list_select(cells, range(first, first + {{ candidates * rows * classes }}, {{ rows * classes }}))) AS contributions
FROM (SELECT nb__row, nb__place, nb__fold, nb__weight FROM {{ sample.examples.relation }}), flat
WHERE nb__row <= {{ rows }}
{% endmacro %}

{% macro class_weights(by_row) %} SELECT place, sum(weight) FROM {{ by_row }} GROUP BY place {% endmacro %}

{# How far apart each candidate sets neighbouring classes, as a root mean square. #}
{% macro spreads(contributions, classes) %}
SELECT list(list_distance(contributions[1:-1:{{ classes }}], contributions[2:-1:{{ classes }}]) / sqrt(2 * len(contributions) / {{ classes }}) ORDER BY candidate ASC)
FROM {{ contributions }}
{% endmacro %}

{% macro evidence(by_row, weights) %}
(
    SELECT
        * EXCLUDE (contributions),
        list_transform(contributions, lambda x: list_dot_product(x, {{ weights | doubles }})) AS evidence
    FROM {{ by_row }}
)
{% endmacro %}

{% macro with_normaliser(evidence, log_priors, temperature=none) %}
(
    SELECT *, top + ln(list_sum(list_transform(scores, lambda s: exp(s - top)))) AS normaliser
    FROM (
        SELECT *, list_max(scores) AS top
        FROM (
            SELECT *, list_transform(evidence, lambda e, c: {% if temperature %}{{ temperature }} * {% endif %}e + ({{ log_priors | doubles }})[c]) AS scores
            FROM {{ evidence }}
        )
    )
)
{% endmacro %}

{% macro residuals(evidence, log_shares) %}
(
    SELECT
        row, weight, normaliser - scores[place] AS loss,
        list_transform(scores, lambda s, c: exp(s - normaliser) - (c = place)::INTEGER) AS errors
    FROM {{ with_normaliser(evidence, log_shares) }}
)
{% endmacro %}

{# (loss, gradient) #}
{% macro loss_and_gradient(residuals, contributions) %}
WITH total AS (
    SELECT sum(weight * loss) AS loss, flatten(list(list_transform(errors, lambda e: weight * e) ORDER BY row ASC)) AS errors
    FROM {{ residuals }}
)
SELECT any_value(loss), list(list_dot_product(contributions, errors) ORDER BY candidate ASC)
FROM {{ contributions }}, total
{% endmacro %}
