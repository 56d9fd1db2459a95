{# Sums of statistics. `signed` is a list of (statistics, +1 or -1). #}

{% macro stacked(signed, table) %}
(
{% for statistics, sign in signed %}
    SELECT *, {{ sign }} AS sign FROM {{ statistics[table] }}
    {{ sep(loop, "UNION ALL BY NAME") }}
{% endfor %}
)
{% endmacro %}

{# Fractional weights leave rounding dust where they should cancel. #}
{% macro is_left() %} abs(sum(sign * n)) > 1e-11 * sum(n) {% endmacro %}

{% macro classes(signed) %}
SELECT class, sum(sign * n) AS n FROM {{ stacked(signed, "classes") }}
GROUP BY class HAVING {{ is_left() }}
{% endmacro %}

{% macro counts(signed) %}
SELECT feature, value, class, sum(sign * n) AS n FROM {{ stacked(signed, "counts") }}
GROUP BY feature, value, class HAVING {{ is_left() }}
{% endmacro %}

{# Chan's rule: m2 = sum of (m2 + n * (mean - overall mean)^2). Means are measured from that of
   the largest part, so that they stay exact far from zero. #}
{% macro moments(signed) %}
WITH parts AS (
    SELECT
        *,
        arg_max(mean, n) OVER same AS origin,
        (mean - origin) + mean_rest AS "offset"
    FROM {{ stacked(signed, "moments") }}
    WINDOW same AS (PARTITION BY feature, class)
),
shifted AS (
    SELECT *, sum(sign * n * "offset") OVER same / nullif(sum(sign * n) OVER same, 0) AS shift
    FROM parts
    WINDOW same AS (PARTITION BY feature, class)
),
summed AS (
    SELECT
        feature, class, any_value(origin) AS origin, any_value(shift) AS shift,
        sum(sign * n) AS total_n,
        sum(sign * (m2 + n * ("offset" - shift) * ("offset" - shift))) AS total_m2,
        greatest(max(peak_m2), sum(m2 + n * ("offset" - shift) * ("offset" - shift)) FILTER (sign > 0)) AS peak
    FROM shifted
    GROUP BY feature, class
    HAVING {{ is_left() }}
)
SELECT
    feature, class, total_n AS n, origin + shift AS mean,
    CASE WHEN abs(total_m2) > {{ rounding() }} * peak THEN total_m2 ELSE 0 END AS m2,
    shift - ((origin + shift) - origin) AS mean_rest,
    peak AS peak_m2
FROM summed
{% endmacro %}

{% macro rounding() %} 4e-15 {% endmacro %}

{# One (feature, value, class) that has fallen below zero, or outlived its class. #}
{% macro overdrawn(rest) %}
SELECT NULL, NULL, class FROM {{ rest.classes }} WHERE n < 0
UNION ALL
SELECT feature, value, class FROM {{ rest.counts }}
WHERE n < 0 OR class NOT IN (SELECT class FROM {{ rest.classes }})
UNION ALL
SELECT feature, NULL, class FROM {{ rest.moments }}
WHERE n < 0 OR m2 < -1e-9 * peak_m2 OR class NOT IN (SELECT class FROM {{ rest.classes }})
LIMIT 1
{% endmacro %}

{# One (feature, class) whose variance is neither well above the rounding error nor so small
   that the floor replaces it anyway. #}
{% macro imprecise(moments, floor) %}
{% from "kinds/gaussian.sql" import with_totals %}
WITH {{ with_totals(moments) }}
SELECT feature, class
FROM {{ moments }} JOIN totals USING (feature)
WHERE {{ rounding() }} * peak_m2 > 1e-8 * m2 AND abs(m2) + {{ rounding() }} * peak_m2 > {{ floor }} * spread * n
LIMIT 1
{% endmacro %}

{# Words whose last count has gone leave the IDF table too. #}
{% macro idf_still_used(before, counts) %}
SELECT * FROM {{ before.idf }}
ANTI JOIN (
    SELECT feature, value FROM {{ before.counts }} SEMI JOIN {{ before.idf }} USING (feature, value)
    EXCEPT
    SELECT feature, value FROM {{ counts }}
) USING (feature, value)
{% endmacro %}
