{# The output columns, over the last step of scoring/decision.sql. #}
{% from "scoring/decision.sql" import place_of, refuse %}

{# Unless costs chose it, the chosen class's odds are 1. #}
{% macro chosen(rules) %}
{% if rules.costs %}CASE WHEN {{ rules.costs }} IS NULL THEN 1 ELSE r.nb__odds[r.nb__place] END{% else %}1{% endif %} / r.nb__total
{% endmacro %}

{% macro decided_place(rules) %}
{% if rules.min_probability or rules.min_margin %}
CASE
{% for option in ("min_probability", "min_margin") if rules[option] %}
        WHEN {{ rules[option] }} NOT BETWEEN 0 AND 1 THEN {{ refuse(option, "must be from 0 to 1.") }}
{% endfor %}
{% if rules.min_probability %}
        WHEN {{ rules.min_probability }} IS NOT NULL AND {{ chosen(rules) }} < {{ rules.min_probability }} THEN NULL
{% endif %}
{% if rules.min_margin %}
        WHEN {{ rules.min_margin }} IS NOT NULL AND {{ chosen(rules) }} - r.nb__odds[{{ runner_up() }}] / r.nb__total < {{ rules.min_margin }} THEN NULL
{% endif %}
        ELSE r.nb__place
    END
{% else %}
r.nb__place
{% endif %}
{% endmacro %}

{% macro ranking() %} list_grade_up(r.nb__odds, 'DESC') {% endmacro %}
{% macro runner_up() %} list_filter({{ ranking() }}, lambda nb__i: nb__i <> r.nb__place)[1] {% endmacro %}

{% macro prediction(classes, rules) %} {{ classes.typed }}[{{ decided_place(rules) }}] {% endmacro %}

{% macro probability(classes, rules) %}
{% if rules.positive %}
CASE WHEN {{ rules.positive }} IS NULL THEN {{ chosen(rules) }}
        ELSE r.nb__odds[{{ place_of(classes, rules.positive, "positive") }}] / r.nb__total END
{% else %}
{{ chosen(rules) }}
{% endif %}
{% endmacro %}

{% macro all_probabilities() %} list_transform(r.nb__odds, lambda nb__each: nb__each / r.nb__total) {% endmacro %}

{# Keys in label order, which is how people look for them. #}
{% macro by_label(classes, values) %}
MAP(list_select({{ classes.typed }}, {{ classes.in_label_order | integers }}),
        list_select({{ values }}, {{ classes.in_label_order | integers }}))
{% endmacro %}

{% macro probabilities(classes) %} {{ by_label(classes, all_probabilities()) }} {% endmacro %}

{% macro top_classes(classes, k) %}
list_transform({{ ranking() }}[:{{ k }}], lambda nb__i:
        {'class': {{ classes.typed }}[nb__i], 'probability': r.nb__odds[nb__i] / r.nb__total})
{% endmacro %}

{# From the scores themselves, so that it stays finite where a probability rounds to 0 or 1. #}
{% macro log_odds(classes, positive) %}
{% set place %}CASE WHEN {{ positive }} IS NULL THEN {{ classes.in_label_order[-1] }} ELSE {{ place_of(classes, positive, "positive") }} END{% endset %}
{{ infinite_if_impossible(difference(place)) }}
{% endmacro %}
{% macro difference(place) %} (r.nb__scores[{{ place }}] - r.nb__scores[3 - {{ place }}]) {% endmacro %}

{% macro log_joint(classes) %}
{% set score %}nb__score{% endset %}
{% set scores %}list_transform(r.nb__scores, lambda nb__score: {{ infinite_if_impossible(score) }}){% endset %}
{{ by_label(classes, scores) }}
{% endmacro %}

{% macro infinite_if_impossible(x) %}
CASE WHEN abs({{ x }}) > 1e150 THEN sign({{ x }}) * 'inf'::DOUBLE ELSE {{ x }} END
{% endmacro %}
