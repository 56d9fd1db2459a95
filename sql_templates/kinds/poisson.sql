{# log P(x | class) = x ln(rate) - rate - ln(x!) #}

{% macro totals(counts) %}
SELECT
    feature, class,
    coalesce(sum(n) FILTER (value = 'events'), 0) AS events,
    sum(n) FILTER (value = 'rows') AS n
FROM {{ counts }}
GROUP BY feature, class
{% endmacro %}

{# Each event adds ln(rate), and each row -rate. A class without values gets the rate of all. #}
{% macro smooth(options) %}
WITH totals AS ({{ totals(sql("counts")) }}),
overall AS (
    SELECT feature, (sum(events) + {{ options.alpha }}) / sum(n) AS rate FROM totals GROUP BY feature
),
rates AS (
    SELECT overall.feature, classes.class, coalesce((events + {{ options.alpha }}) / n, rate) AS rate
    FROM overall
    CROSS JOIN classes
    LEFT JOIN totals ON totals.feature = overall.feature AND totals.class = classes.class
)
SELECT
    feature, class, false AS is_default, unnest(['events', 'rows']) AS value,
    unnest([CASE WHEN rate > 0 THEN ln(rate) ELSE {{ options.log_of_zero }} END, -rate]) AS log_p
FROM rates
{% endmacro %}

{% macro has_value(x) %} ({{ x }} IS NOT NULL)::DOUBLE {% endmacro %}

{% macro less_log_factorial(x) %} coalesce(-lgamma({{ x }} + 1), 0) {% endmacro %}

{# For other databases. All classes share ln(x!), which matters only once it rules them all out. #}
{% macro once(x, less_rate) %}
CASE WHEN {{ x }} IS NULL THEN 0 WHEN {{ x }} > 3e147 THEN -1e306 ELSE {{ less_rate }} END
{% endmacro %}

{# The rows that each class expects at up to 25 evenly spaced counts. #}
{% macro distribution(counts, features) %}
WITH rates AS (
    SELECT feature, class, n, greatest(events / n, 1e-9) AS rate FROM ({{ totals(counts) }})
    WHERE list_contains({{ features | texts }}, feature)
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
