{# The E step, and the likelihood that says when to stop. #}
{% from "scoring/outputs.sql" import all_probabilities %}

{% macro guess(chain, columns) %}
{{ chain }}
SELECT
    {% for column in columns %}{{ column.name | name }}, {% endfor %}nb__weight,
    {{ all_probabilities() }} AS nb__probabilities,
    nb__top + ln(nb__total) AS nb__log_likelihood
FROM nb__last AS r
WHERE nb__odds IS NOT NULL
{% endmacro %}

{# sum of ln P(row, its class) over labelled rows + factor * sum of ln P(row) over the others #}
{% macro likelihood(labelled_chain, classes, guessed, factor) %}
{{ labelled_chain }}
SELECT
    coalesce(sum(nb__weight * greatest(nb__scores[list_position({{ classes.stored }}, nb__class)], -1e9)), 0)
    + {{ factor }} * (SELECT coalesce(sum(nb__weight * nb__log_likelihood), 0) FROM {{ guessed }})
FROM nb__last
{% endmacro %}

{# A row per class, weighted by its probability. Negligible shares would only fill the tables. #}
{% macro shared_out(guessed, classes, factor) %}
(
    SELECT * EXCLUDE (nb__share) REPLACE (nb__weight * {{ factor }} * nb__share AS nb__weight)
    FROM (
        SELECT * EXCLUDE (nb__probabilities), unnest({{ classes.stored }}) AS nb__class, unnest(nb__probabilities) AS nb__share
        FROM {{ guessed }}
    )
    WHERE {{ factor }} * nb__share > 1e-10
)
{% endmacro %}
