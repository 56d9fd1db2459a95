{# What the scikit-learn estimator adds to the scorer and the statistics. #}
{% from "scoring/outputs.sql" import all_probabilities, infinite_if_impossible %}

{% macro no_progress_bar() %} SET enable_progress_bar = false {% endmacro %}

{# One output, without the input's columns. #}
{% macro only(chain, output, ordered) %}
{{ chain }}
SELECT {{ output }} FROM nb__last AS r{% if ordered %} ORDER BY nb__row ASC{% endif %}
{% endmacro %}

{# An array has no NULL: a row that is impossible under every class gets the class with the
   largest prior, and probabilities of NaN. #}
{% macro place() %} coalesce(r.nb__place, 1) - 1 {% endmacro %}

{% macro or_nan(list) %}
CASE WHEN r.nb__odds IS NULL THEN list_transform(r.nb__scores, lambda nb__score: 'nan'::DOUBLE) ELSE {{ list }} END
{% endmacro %}

{% macro probabilities() %} {{ or_nan(all_probabilities()) }} {% endmacro %}

{# From the scores themselves, so that it stays finite where a probability rounds to 0. #}
{% macro log_probabilities() %}
{% set one %}(nb__score - r.nb__top - ln(r.nb__total)){% endset %}
{% set each %}list_transform(r.nb__scores, lambda nb__score: {{ infinite_if_impossible(one) }}){% endset %}
{{ or_nan(each) }}
{% endmacro %}

{# The counts, and a count of 0 for each of a matrix's columns that has none. #}
{% macro with_zeros(statistics, feature, width) %}
SELECT feature, value, class, n FROM {{ statistics.counts }}
UNION ALL
SELECT {{ feature | value }}, value, (SELECT min(class) FROM {{ statistics.classes }}), 0
FROM (SELECT range::VARCHAR AS value FROM range({{ width }}))
ANTI JOIN {{ statistics.counts }} USING (value)
{% endmacro %}
