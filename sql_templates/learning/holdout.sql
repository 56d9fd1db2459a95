{# One split of the rows, made from so many folds that any share is a whole number of them. #}
{% from "counting/folds.sql" import dealt, in_blocks %}

{# Blocks fill the folds in order, so the last are held out. Single rows are dealt in turn, class
   by class, so evenly spaced ones are. #}
{% macro marked(rows, share, group, time) %}
{% set folds = 1000000 %}
{% if group or time %}
SELECT *, nb__fold >= {{ (1 - share) * folds }} AS nb__held_out FROM ({{ in_blocks(rows, folds, 0, group, time) }})
{% else %}
SELECT *, floor(nb__fold * {{ share }}) > floor((nb__fold - 1) * {{ share }}) AS nb__held_out FROM ({{ dealt(rows, folds, 0) }})
{% endif %}
{% endmacro %}

{% macro side(marked, is_held_out) %}
(SELECT * EXCLUDE (nb__fold, nb__held_out) FROM {{ marked }} WHERE nb__held_out = {{ is_held_out }})
{% endmacro %}
