{# log P(x | class) = x ln(rate) - rate - ln(x!) #}

{% macro totals(counts, features) %}
SELECT
    feature, class,
    coalesce(sum(n) FILTER (value = 'events'), 0) AS events,
    sum(n) FILTER (value = 'rows') AS n
FROM {{ counts }}
WHERE feature IN (SELECT unnest({{ features | texts }}))
GROUP BY feature, class
{% endmacro %}

{# (feature, rates by place). A class without values gets the rate of all classes. #}
{% macro smooth(counts, places, features, options) %}
WITH totals AS ({{ totals(counts, features) }}),
overall AS (
    SELECT feature, (sum(events) + {{ options.alpha }}) / sum(n) AS rate FROM totals GROUP BY feature
)
SELECT overall.feature, list(coalesce((events + {{ options.alpha }}) / n, rate) ORDER BY place ASC)
FROM overall
CROSS JOIN {{ places }} AS places
LEFT JOIN totals ON totals.feature = overall.feature AND totals.class = places.class
GROUP BY overall.feature
{% endmacro %}

{% macro log_factorial(x) %} lgamma({{ x }} + 1) {% endmacro %}

{# The rows that each class expects at up to 25 evenly spaced counts. #}
{% macro distribution(counts, features) %}
WITH rates AS (
    SELECT feature, class, n, greatest(events / n, 1e-9) AS rate FROM ({{ totals(counts, features) }})
),
points AS (
    SELECT feature, unnest(range(low, high + 1, 1 + (high - low) // 25)) AS x
    FROM (
        SELECT
            feature,
            greatest(floor(min(rate - 4 * sqrt(rate))), 0)::BIGINT AS low,
            ceil(max(rate + 4 * sqrt(rate)))::BIGINT AS high
        FROM rates GROUP BY feature
    )
),
masses AS (
    SELECT *, exp(x * ln(rate) - rate - lgamma(x + 1)) + 1e-300 AS mass
    FROM rates JOIN points USING (feature)
)
SELECT feature, x::VARCHAR AS value, x AS rank, class, n * mass / sum(mass) OVER (PARTITION BY feature, class) AS n
FROM masses
{% endmacro %}
