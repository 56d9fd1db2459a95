{# What choosing bin edges needs to know. #}

{% macro ranges(rows, values) %}
SELECT {% for x in values %}[min({{ x }}), max({{ x }})]{{ sep(loop) }} {% endfor %}FROM {{ rows }} AS r
{% endmacro %}

{% macro quantiles(rows, values, asked) %}
{% set numbers %}(SELECT unnest(range({{ values | length }})) AS index, unnest([{{ values | join }}]) AS x, nb__weight AS weight FROM {{ rows }} AS r){% endset %}
{% set bins %}(SELECT unnest({{ asked | map("first") | integers }}) AS index, unnest({{ asked | map("last") | integers }}) AS bins){% endset %}
{{ cuts(numbers, bins) }}
{% endmacro %}

{# From (index, x, weight) and (index, bins) to (index, bins, the gaps to cut in). A cut follows
   each value that completes another 1/bins of the weight. Where ties swallow cuts, the rest are
   spread over the distinct values. #}
{% macro cuts(numbers, asked) %}
WITH points AS (
    SELECT index, x, sum(weight)::DOUBLE AS weight
    FROM {{ numbers }}
    WHERE x IS NOT NULL
    GROUP BY index, x
),
ranked AS (
    SELECT
        index, x, weight,
        lead(x) OVER ascending AS next,
        sum(weight) OVER (ascending ROWS UNBOUNDED PRECEDING) AS below,
        row_number() OVER ascending AS rank
    FROM points
    WINDOW ascending AS (PARTITION BY index ORDER BY x ASC)
),
totals AS (SELECT index, sum(weight) AS total, count(*) AS points FROM points GROUP BY index),
gaps AS (
    SELECT *, floor(bins * below / total + 1e-9) > floor(bins * (below - weight) / total + 1e-9) AS completes
    FROM ranked
    JOIN totals USING (index)
    JOIN {{ asked }} USING (index)
    WHERE next IS NOT NULL
),
{# count_if gives a HUGEINT, which is slow to divide. #}
spare AS (SELECT index, bins, bins - count_if(completes)::BIGINT AS spare FROM gaps GROUP BY index, bins)
SELECT index, bins, list([x, next] ORDER BY x ASC)
FROM gaps JOIN spare USING (index, bins)
WHERE completes OR points <= bins OR spare * rank // points > spare * (rank - 1) // points
GROUP BY index, bins
{% endmacro %}

{# The weight of each class at or below -inf, each cut, and +inf. #}
{% macro classes_between(rows, x, cuts) %}
WITH counted AS (
    SELECT nb__class AS class, {{ x }} AS x, sum(nb__weight)::DOUBLE AS n
    FROM {{ rows }} AS r WHERE {{ x }} IS NOT NULL GROUP BY ALL
),
running AS (SELECT class, x, sum(n) OVER (PARTITION BY class ORDER BY x ASC) AS n FROM counted),
probes AS (
    SELECT class, unnest(['-inf'::DOUBLE] || {{ cuts | doubles }} || ['inf'::DOUBLE]) AS x
    FROM (SELECT DISTINCT class FROM counted)
)
SELECT list(coalesce(n, 0) ORDER BY probes.class ASC)
FROM probes ASOF LEFT JOIN running ON probes.class = running.class AND probes.x >= running.x
GROUP BY probes.x
ORDER BY probes.x ASC
{% endmacro %}
