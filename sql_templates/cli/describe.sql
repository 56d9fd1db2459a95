{# (feature, value, class, n, probability, values): the conditional tables of `features`, each
   cut to its `most` important values, which keep their natural order. #}
{% macro top_values(conditionals, importance, features, most) %}
SELECT shares.* EXCLUDE (line), top.values
FROM (SELECT *, row_number() OVER () AS line FROM ({{ conditionals }})) AS shares
JOIN (
    SELECT feature, value, count(*) OVER (PARTITION BY feature) AS values
    FROM ({{ importance }})
    WHERE list_contains({{ features | texts }}, feature)
    QUALIFY row_number() OVER (PARTITION BY feature ORDER BY importance DESC, n DESC, value) <= {{ most }}
) AS top ON top.feature = shares.feature AND top.value IS NOT DISTINCT FROM shares.value
ORDER BY line ASC
{% endmacro %}
