{# The output columns, over the last step of scoring/decision.sql. #}
{% from "scoring/decision.sql" import index_of, likeliest_besides, ranking, refuse %}

{# The input's own columns and the outputs, in the input's order. #}
{% macro rows_out(chain, names, outputs, reasons=none) %}
{{ chain.ctes }}{% if reasons %}, {{ reasons }}{% endif %}

SELECT
{% if names is none %}
    COLUMNS(lambda nb__name: NOT starts_with(nb__name COLLATE C, 'nb__')),
{% elif names %}
    {{ names | map("name") | join }},
{% endif %}
{% for name, expression in outputs.items() %}
    {{ expression }} AS {{ name | name }}{{ sep(loop) }}
{% endfor %}
FROM {% if reasons %}nb__rows AS r LEFT JOIN nb__reasons USING (nb__row){% else %}{{ chain.last }} AS r{% endif %}

{% if chain.numbered %}
ORDER BY nb__row ASC
{% endif %}
{% endmacro %}

{# Unless costs or a threshold chose it, the chosen class's unnormalised probability is 1. #}
{% macro chosen(decision) %}
{% set others = [decision.costs, decision.threshold] | select | list %}
{% if others %}CASE WHEN {% for each in others %}{{ each }} IS NULL{{ sep(loop, " AND") }} {% endfor %} THEN 1 ELSE r.nb__unnormalised[r.nb__choice] END{% else %}1{% endif %} / r.nb__total
{% endmacro %}

{% macro decided_index(decision) %}
{% if decision.min_probability or decision.min_margin %}
CASE
{% for option in ("min_probability", "min_margin") if decision[option] %}
        WHEN {{ decision[option] }} NOT BETWEEN 0 AND 1 THEN {{ refuse(option, "must be from 0 to 1.") }}
{% endfor %}
{% if decision.min_probability %}
        WHEN {{ decision.min_probability }} IS NOT NULL AND {{ chosen(decision) }} < {{ decision.min_probability }} THEN NULL
{% endif %}
{% if decision.min_margin %}
        WHEN {{ decision.min_margin }} IS NOT NULL AND {{ chosen(decision) }} - r.nb__unnormalised[{{ likeliest_besides(sql("r.nb__choice")) }}] / r.nb__total < {{ decision.min_margin }} THEN NULL
{% endif %}
        ELSE r.nb__choice
    END
{% else %}
r.nb__choice
{% endif %}
{% endmacro %}

{% macro prediction(classes, decision) %} {{ classes.typed }}[{{ decided_index(decision) }}] {% endmacro %}

{% macro probability(classes, decision) %}
{% if decision.positive %}
CASE WHEN {{ decision.positive }} IS NULL THEN {{ chosen(decision) }}
        ELSE r.nb__unnormalised[{{ index_of(classes, decision.positive, "positive") }}] / r.nb__total END
{% else %}
{{ chosen(decision) }}
{% endif %}
{% endmacro %}

{% macro all_probabilities() %} list_transform(r.nb__unnormalised, lambda nb__each: nb__each / r.nb__total) {% endmacro %}

{# Keys in label order, which is how people look for them. #}
{% macro by_label(classes, values) %}
MAP(list_select({{ classes.typed }}, {{ classes.in_label_order | integers }}),
        list_select({{ values }}, {{ classes.in_label_order | integers }}))
{% endmacro %}

{% macro probabilities(classes) %} {{ by_label(classes, all_probabilities()) }} {% endmacro %}

{% macro top_classes(classes, k) %}
list_transform({{ ranking() }}[:{{ k }}], lambda nb__i:
        {'class': {{ classes.typed }}[nb__i], 'probability': r.nb__unnormalised[nb__i] / r.nb__total})
{% endmacro %}

{# From the scores themselves, so that it stays finite where a probability rounds to 0 or 1. #}
{% macro log_odds(classes, positive) %}
{% set index %}CASE WHEN {{ positive }} IS NULL THEN {{ classes.in_label_order[-1] }} ELSE {{ index_of(classes, positive, "positive") }} END{% endset %}
{% set difference %}(r.nb__scores[{{ index }}] - r.nb__scores[3 - {{ index }}]){% endset %}
{{ infinite_if_impossible(difference) }}
{% endmacro %}

{% macro log_joint(classes) %}
{% set scores %}list_transform(r.nb__scores, lambda nb__score: {{ infinite_if_impossible(sql("nb__score")) }}){% endset %}
{{ by_label(classes, scores) }}
{% endmacro %}

{% macro infinite_if_impossible(x) %}
CASE WHEN abs({{ x }}) > 1e150 THEN sign({{ x }}) * 'inf'::DOUBLE ELSE {{ x }} END
{% endmacro %}
