{# Checks before a model is revised. #}

{# Each number is weighed by a hash of its key. A hash of the numbers themselves would change with
   the order in which they were summed. MD5, unlike hash(), is the same in every version. #}
{% macro checksum(statistics) %}
{% from "data/casts.sql" import as_text %}
SELECT coalesce(fsum(amount * (1 + md5_number_lower(concat_ws(chr(31), part, feature, value, {{ as_text(sql("class")) }})) / 2e19)), 0)
FROM (
    SELECT 'class' AS part, class, n AS amount FROM {{ statistics.classes }}
    UNION ALL BY NAME
    SELECT 'count' AS part, feature, value, class, n AS amount FROM {{ statistics.counts }}
    UNION ALL BY NAME
    SELECT 'mean' AS part, feature, class, asinh(sum(n * mean) / sum(n)) AS amount
    FROM {{ statistics.moments }} WHERE n > 0 GROUP BY feature, class
)
{% endmacro %}

{% macro idf_differs(mine, theirs) %}
SELECT count(*) > 0
FROM {{ mine }} AS a
FULL JOIN {{ theirs }} AS b ON a.feature = b.feature AND a.value IS NOT DISTINCT FROM b.value
WHERE a.idf IS DISTINCT FROM b.idf
{% endmacro %}
