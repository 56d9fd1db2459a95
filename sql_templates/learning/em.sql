{# The E step, and the likelihood that says when to stop. #}
{% from "data/classes.sql" import typed %}
{% from "scoring/outputs.sql" import all_probabilities %}

{% macro guess(chain, columns) %}
{{ chain.ctes }}
SELECT
    {% for column in columns %}{{ column.name | name }}, {% endfor %}nb__weight,
    {{ all_probabilities() }} AS nb__probabilities,
    nb__top + ln(nb__total) AS nb__log_likelihood
FROM {{ chain.last }} AS r
WHERE nb__unnormalised IS NOT NULL
{% endmacro %}

{# sum of ln P(row, its class) over labelled rows + factor * sum of ln P(row) over the others #}
{% macro likelihood(chain, classes, guessed, factor) %}
{{ chain.ctes }}
SELECT
    coalesce(sum(nb__weight * greatest(nb__scores[list_position({{ classes.stored }}, nb__class)], -1e9)), 0)
    + {{ factor }} * (SELECT coalesce(sum(nb__weight * nb__log_likelihood), 0) FROM {{ guessed }})
FROM {{ chain.last }}
{% endmacro %}

{# A row per class, weighted by its probability. Negligible shares would only fill the tables. #}
{% macro shared_out(guessed, classes, factor) %}
{% set labels %}unnest({{ classes.stored }}){% endset %}
(
    SELECT * EXCLUDE (nb__share) REPLACE (nb__weight * {{ factor }} * nb__share AS nb__weight)
    FROM (
        SELECT * EXCLUDE (nb__probabilities), {{ typed(labels, classes.stored_type) }} AS nb__class, unnest(nb__probabilities) AS nb__share
        FROM {{ guessed }}
    )
    WHERE {{ factor }} * nb__share > 1e-10
)
{% endmacro %}
