{# A bell curve per class. #}

{% macro log_density(x, mean, variance, mean_rest=none) %}
{% set distance %}({{ x }} - {{ mean }}{% if mean_rest %} - {{ mean_rest }}{% endif %}){% endset %}
CASE WHEN {{ x }} IS NULL THEN 0 ELSE -ln(2 * pi() * {{ variance }}) / 2 - 0.5e0 / {{ variance }} * {{ distance }} * {{ distance }} END
{% endmacro %}

{% macro clipped(x, low, high) %}
CASE WHEN {{ x }} < {{ low }} THEN {{ low }} WHEN {{ x }} > {{ high }} THEN {{ high }} ELSE {{ x }} END
{% endmacro %}

{# Each feature's mean (`centre`) and variance (`spread`) over all classes, and the variance
   `within` classes. `offset` is a class's mean less the centre, exact even far from zero. #}
{% macro with_totals(moments) %}
centres AS (
    SELECT
        feature,
        CASE WHEN min(mean) = max(mean) THEN min(mean) ELSE sum(n * mean) / sum(n) END AS centre
    FROM {{ moments }}
    GROUP BY feature
),
curves AS (
    SELECT feature, class, n, mean, mean_rest, m2, centre, (mean - centre) + mean_rest AS "offset"
    FROM {{ moments }} JOIN centres USING (feature)
),
totals AS (
    SELECT
        feature,
        any_value(centre) AS centre,
        sum(m2 + n * "offset" * "offset") / sum(n) AS spread,
        sum(m2) / sum(n) AS within,
        sum(n) AS n_all
    FROM curves
    GROUP BY feature
)
{% endmacro %}

{# A feature with the same value throughout says nothing about the class, and gets no rows. #}
{% macro smooth(pooled, options, floor) %}
WITH {{ with_totals(sql("moments")) }}
SELECT
    totals.feature, classes.class, coalesce(mean, totals.centre) AS mean, coalesce(mean_rest, 0) AS mean_rest,
    greatest({{ floor }} * spread, CASE
{% if pooled %}
        WHEN true THEN (n_all * within + spread) / (n_all + 1)
{% else %}
        WHEN n IS NULL THEN spread  -- a class without values looks like everyone
{% if options.constant_class == "pooled" %}
        WHEN m2 <= {{ floor }} * spread * n THEN within  -- a spike would outvote every other column
{% endif %}
{% if options.variance == "sample" %}
        WHEN n > 1 + 1e-9 THEN m2 / (n - 1)
        WHEN m2 = 0 THEN within  -- one row has no sample variance
{% endif %}
        ELSE m2 / n
{% endif %}
    END) AS variance
FROM totals
CROSS JOIN classes
LEFT JOIN curves ON curves.feature = totals.feature AND curves.class = classes.class
WHERE spread <> 0
{% endmacro %}

{# The rows that each class's curve expects in 24 equal steps across the feature's range.
   DuckDB has no erf; the tanh form of the normal distribution is good to 2e-4. #}
{% macro distribution(moments, dated, pooled, floor) %}
WITH {{ with_totals(moments) }},
bells AS (
    SELECT curves.*, sqrt(greatest({{ floor }} * spread, CASE
        WHEN m2 <= {{ floor }} * spread * n OR feature IN (SELECT unnest({{ pooled | texts }})) THEN within
        ELSE m2 / n END)) AS sd
    FROM curves JOIN totals USING (feature)
),
ranges AS (
    SELECT feature, min("offset" - 3 * sd) AS low, (max("offset" + 3 * sd) - low) / 24 AS step
    FROM bells
    GROUP BY feature
),
edges AS (
    SELECT
        feature, class, n, rank, step,
        centre + low + (rank - 0.5) * step AS middle,
        (low + rank * step - "offset") / sd AS z,
        CASE WHEN rank = 24 THEN 1 ELSE (1 + tanh(0.79788 * (z + 0.044715 * z * z * z))) / 2 END AS below
    FROM bells JOIN ranges USING (feature), range(1, 25) AS steps(rank)
    WHERE step > 0
)
SELECT
    feature,
    CASE WHEN list_contains({{ dated | texts }}, feature)
        THEN make_timestamp(round(middle)::BIGINT * 1000000)::VARCHAR
        ELSE round(middle, 1 - floor(log10(step))::INTEGER)::VARCHAR
    END AS value,
    rank, class,
    n * greatest(below - lag(below, 1, 0) OVER (PARTITION BY feature, class ORDER BY rank ASC), 0) AS n
FROM edges
{% endmacro %}
