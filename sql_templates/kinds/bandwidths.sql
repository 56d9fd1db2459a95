{# What choosing the bandwidths of kernel densities needs to know. #}
{% from "data/casts.sql" import as_text %}

{# (feature's index, class or NULL for all, bandwidth, median, least, greatest), where
   bandwidth = 0.9 * min(sd, IQR / 1.34) * n^(-1/5) and quantiles are R's type 7 over copies. #}
{% macro spreads(rows, values, weighted, rows_per_sampled_row) %}
WITH cells AS (
    SELECT {{ as_text(sql("nb__class")) }} AS class, nb__weight::DOUBLE AS weight,
        unnest([{{ values | join }}]) AS x, unnest(range({{ values | length }})) AS feature
    FROM {{ rows }} AS r
),
{{ weighted_summaries() if weighted else summaries() }},
widths AS (SELECT *, CASE WHEN q3 - q1 > 1e-9 * sd THEN least(sd, (q3 - q1) / 1.34) ELSE sd END AS spread FROM summaries)
SELECT
    feature, class,
    -- A class with one value borrows the spread of all classes.
    0.9 * coalesce(spread, max(spread) FILTER (class IS NULL) OVER (PARTITION BY feature), 1)
        * pow(n * {{ rows_per_sampled_row }}, -0.2),
    q2, low, high
FROM widths
{% endmacro %}

{% macro summaries() %}
summaries AS (
    SELECT
        feature, class, count(*) AS n, min(x) AS low, max(x) AS high,
        CASE WHEN low < high THEN stddev_samp(x) END AS sd,
        quantile_cont(x, [0.25e0, 0.5e0, 0.75e0]) AS quartiles, quartiles[1] AS q1, quartiles[2] AS q2, quartiles[3] AS q3
    FROM cells WHERE x IS NOT NULL
    GROUP BY GROUPING SETS ((feature, class), (feature))
)
{% endmacro %}

{# DuckDB's quantiles take no weights, so these must sort. #}
{% macro weighted_summaries() %}
points AS (
    SELECT feature, class, x, sum(weight) AS weight
    FROM cells WHERE x IS NOT NULL
    GROUP BY GROUPING SETS ((feature, class, x), (feature, x))
),
ranked AS (
    SELECT
        *,
        sum(weight) OVER (same ORDER BY x ASC) AS rank,
        sum(weight) OVER same AS n,
        x - sum(weight * x) OVER same / n AS deviation
    FROM points
    WINDOW same AS (PARTITION BY feature, class)
),
summaries AS (
    SELECT
        feature, class, n, min(x) AS low, max(x) AS high,
        CASE WHEN low < high THEN sqrt(sum(weight * deviation * deviation) / CASE WHEN n > 1 THEN n - 1 ELSE n END) END AS sd,
{% for quartile in (1, 2, 3) %}
{% set at %}greatest(n - 1, 0) * {{ quartile / 4 }}{% endset %}
        coalesce(sum(x * greatest(least(rank, {{ at }} + least(n, 1)) - greatest(rank - weight, {{ at }}), 0)) / least(n, 1), low) AS q{{ quartile }},
{% endfor %}
    FROM ranked
    GROUP BY feature, class, n
)
{% endmacro %}
