{# What the scikit-learn estimator adds to the scorer. #}
{% from "scoring/outputs.sql" import all_probabilities, infinite_if_impossible %}

{# One output, without the input's columns. #}
{% macro only(chain, output) %}
{{ chain.ctes }}
SELECT {{ output }} FROM {{ chain.last }} AS r{% if chain.numbered %} ORDER BY nb__row ASC{% endif %}
{% endmacro %}

{# An array has no NULL: a row that is impossible under every class gets the class with the
   largest prior, and probabilities of NaN. #}
{% macro choice() %} coalesce(r.nb__choice, 1) - 1 {% endmacro %}

{% macro or_nan(list) %}
CASE WHEN r.nb__unnormalised IS NULL THEN list_transform(r.nb__scores, lambda nb__score: 'nan'::DOUBLE) ELSE {{ list }} END
{% endmacro %}

{% macro probabilities() %} {{ or_nan(all_probabilities()) }} {% endmacro %}

{# From the scores themselves, so that it stays finite where a probability rounds to 0. #}
{% macro log_probabilities() %}
{% set one %}(nb__score - r.nb__top - ln(r.nb__total)){% endset %}
{% set each %}list_transform(r.nb__scores, lambda nb__score: {{ infinite_if_impossible(one) }}){% endset %}
{{ or_nan(each) }}
{% endmacro %}
