{# Scored rows beside their labels: what every metric, curve and comparison reads. #}
{% from "scoring/outputs.sql" import all_probabilities, chosen, decided_index %}

{# CTEs that end in `nb__judged`. `truth`, `choice` and `decided` are class indexes, and a row that
   no class can explain has no `probabilities`. #}
{% macro judged(chain, classes, decision, stored, key, unlabelled) %}
{{ chain.ctes }},
nb__judged AS {% if not stored %}NOT {% endif %}MATERIALIZED (  -- Each row's label beside its prediction
    SELECT
{% if key %}
        {{ key | name }} AS key,
{% endif %}
        nb__actual AS actual,
        nb__counts_as AS weight,
        list_position({{ classes.stored }}, nb__actual) AS truth,
        nb__choice AS choice,
        {{ decided_index(decision) }} AS decided,
        {{ chosen(decision) }} AS confidence,
        {{ all_probabilities() }} AS probabilities
    FROM {{ chain.last }} AS r
    WHERE {% if not unlabelled %}nb__actual IS NOT NULL AND {% endif %}nb__counts_as > 0
)
{% endmacro %}

{# The clip is scikit-learn's: the gap between 1 and the next double. #}
{% macro log_loss() %} -ln(greatest(probabilities[truth], 2.220446049250313e-16)) {% endmacro %}
