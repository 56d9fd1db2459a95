{# Checks before a model is revised. #}

{% macro idf_differs(mine, theirs) %}
SELECT count(*) > 0
FROM {{ mine }} AS a
FULL JOIN {{ theirs }} AS b ON a.feature = b.feature AND a.value IS NOT DISTINCT FROM b.value
WHERE a.idf IS DISTINCT FROM b.idf
{% endmacro %}
