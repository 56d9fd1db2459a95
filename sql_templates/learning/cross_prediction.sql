{# Each fold's predictions, put back beside the source's rows. #}
{% from "scoring/outputs.sql" import by_label %}

{% macro numbered(rows) %} SELECT *, row_number() OVER () - 1 AS nb__position FROM {{ rows }} {% endmacro %}

{% macro no_predictions() %}
SELECT 0::BIGINT AS nb__position, 0 AS nb__choice, 0 AS nb__truth, []::DOUBLE[] AS nb__probabilities LIMIT 0
{% endmacro %}

{# By the class indexes of all the rows. `own` has each one's index in the fold's model, or 0. #}
{% macro add_fold(scored, judged, own, classes) %}
INSERT INTO {{ scored }}
{{ judged }}
SELECT
    key AS nb__position,
    list_position({{ own | integers }}, choice) AS nb__choice,
    list_position({{ classes.stored }}, actual) AS nb__truth,
    CASE WHEN choice IS NOT NULL THEN list_transform({{ own | integers }}, lambda nb__i: coalesce(probabilities[nb__i], 0)) END AS nb__probabilities
FROM nb__judged
{% endmacro %}

{% macro with_predictions(rows, scored, classes, positive, names) %}
SELECT
    * EXCLUDE (nb__choice, nb__truth, nb__probabilities),
    {{ classes.typed }}[nb__choice] AS {{ names[0] | name }},
    nb__probabilities[{{ positive or sql("nb__choice") }}] AS {{ names[1] | name }},
    nb__probabilities[nb__truth] AS {{ names[2] | name }},
{% if names[3:] %}
    CASE WHEN nb__choice IS NOT NULL THEN {{ by_label(classes, sql("nb__probabilities")) }} END AS {{ names[3] | name }}
{% endif %}
FROM {{ rows }} LEFT JOIN {{ scored }} USING (nb__position)
{% endmacro %}

{# DuckDB runs a CALL at once, and its relation holds the rows. So it outlives the scratch tables. #}
{% macro held_in_memory(query) %} CALL query({{ query | value }}) {% endmacro %}
