{# (feature, value, class, n, probability, values): the conditional tables, each
   cut to its `most` important values, which keep their natural order. #}
{% macro top_values(conditionals, importance, most) %}
SELECT shares.* EXCLUDE (line), top.values
FROM (SELECT *, row_number() OVER () AS line FROM ({{ conditionals }})) AS shares
JOIN (
    SELECT feature, value, count(*) OVER (PARTITION BY feature) AS values
    FROM ({{ importance }})
    QUALIFY row_number() OVER (PARTITION BY feature ORDER BY importance DESC, n DESC, value ASC NULLS LAST) <= {{ most }}
) AS top ON top.feature = shares.feature AND top.value IS NOT DISTINCT FROM shares.value
ORDER BY line ASC
{% endmacro %}

{% macro curves(moments, features, sample) %}
SELECT feature, class, n, mean, sqrt(m2 / CASE WHEN {{ sample }} AND n > 1 THEN n - 1 ELSE n END) AS sd
FROM {{ moments }}
JOIN (SELECT unnest({{ features | texts }}) COLLATE C AS feature, unnest(range({{ features | length }})) AS position) USING (feature)
ORDER BY position ASC, class ASC
{% endmacro %}
