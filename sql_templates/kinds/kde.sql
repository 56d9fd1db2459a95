{# P(x | class) = sum over knots of n(knot) * N(x; knot, bandwidth^2) / n(class) #}

{# (feature's index, class or NULL for all, bandwidth, median, least, greatest), where
   bandwidth = 0.9 * min(sd, IQR / 1.34) * n^(-1/5) and quantiles are R's type 7 over copies. #}
{% macro spreads(rows, values, rows_per_sampled_row) %}
WITH cells AS (
    SELECT nb__class::VARCHAR AS class, nb__weight::DOUBLE AS weight,
        unnest([{{ values | join }}]) AS x, unnest(range({{ values | length }})) AS feature
    FROM {{ rows }} AS r
),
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
{% set at %}greatest(n - 1, 0) * {{ quartile }} / 4{% endset %}
        coalesce(sum(x * greatest(least(rank, {{ at }} + least(n, 1)) - greatest(rank - weight, {{ at }}), 0)) / least(n, 1), low) AS q{{ quartile }},
{% endfor %}
    FROM ranked
    GROUP BY feature, class, n
),
widths AS (SELECT *, CASE WHEN q3 - q1 > 1e-9 * sd THEN least(sd, (q3 - q1) / 1.34) ELSE sd END AS spread FROM summaries)
SELECT
    feature, class,
    -- A class with one value borrows the spread of all classes.
    0.9 * coalesce(spread, max(spread) FILTER (class IS NULL) OVER (PARTITION BY feature), 1)
        * pow(n * {{ rows_per_sampled_row }}, -0.2),
    q2, low, high
FROM widths
{% endmacro %}

{% macro position(x, grid, origin=0) %}
asinh(({{ x }} - {{ grid.centre }}) / {{ grid.scale }}) / {{ grid.step }} - {{ origin }}
{% endmacro %}

{% macro knot(index, grid) %} {{ grid.scale }} * sinh({{ index }} * {{ grid.step }}) {% endmacro %}

{# Counting shares a value between the two knots beside it. #}
{% macro knots_beside() %} [floor(bag)::BIGINT, floor(bag)::BIGINT + 1] {% endmacro %}
{% macro nearness() %} [1 - (bag - floor(bag)), bag - floor(bag)] {% endmacro %}

{# (knot's index, log-densities by place), from four bandwidths below the data to four above. #}
{% macro smooth(counts, places, feature, grid, bandwidths) %}
{% set index %}index{% endset %}
WITH counted AS (
    SELECT class, value::BIGINT AS index, n FROM {{ counts }} WHERE feature = {{ feature | value }}
),
shares AS (
    -- A class without values looks like everyone.
    SELECT place, index, n FROM counted JOIN {{ places }} USING (class)
    UNION ALL
    SELECT place, index, n FROM counted, {{ places }} AS places
    WHERE places.class NOT IN (SELECT class FROM counted)
),
kernels AS (
    SELECT
        place, {{ knot(index, grid) }} AS centre,
        -- Where knots lie further apart than the bandwidth, the kernel must span the gap.
        greatest(({{ bandwidths | doubles }})[place], {{ grid.scale * grid.step / 2 }} * cosh(index * {{ grid.step }})) AS width,
        ln(n / sum(n) OVER (PARTITION BY place) / (width * sqrt(2 * pi()))) AS log_height
    FROM shares
),
knots AS (
    SELECT index, {{ knot(index, grid) }} AS x
    FROM (
        SELECT unnest(range(
            floor(asinh(min(centre - 4 * width) / {{ grid.scale }}) / {{ grid.step }})::BIGINT,
            ceil(asinh(max(centre + 4 * width) / {{ grid.scale }}) / {{ grid.step }})::BIGINT + 1)) AS index
        FROM kernels
    )
),
terms AS NOT MATERIALIZED (
    SELECT index, place, log_height - (x - centre) * (x - centre) / (2 * width * width) AS term
    FROM knots, kernels
),
-- ln(sum(exp(term))), with the largest term taken out so that nothing underflows.
largest AS (SELECT index, place, max(term) AS top FROM terms GROUP BY index, place),
densities AS (
    SELECT index, place, any_value(top) + ln(sum(exp(term - top))) AS log_p
    FROM terms JOIN largest USING (index, place)
    WHERE term > top - 40
    GROUP BY index, place
)
SELECT index, list(log_p ORDER BY place ASC) FROM densities GROUP BY index ORDER BY index ASC
{% endmacro %}

{# Scoring draws a line through the two nearest knots, and follows it past the last. #}
{% macro knot_below(at, knots) %} greatest(least(floor({{ at }}), {{ knots - 1 }}), 1)::BIGINT {% endmacro %}
{% macro share_below(at, below) %} coalesce(1 - ({{ at }} - {{ below }}), 0) {% endmacro %}
{% macro share_above(at, below) %} coalesce({{ at }} - {{ below }}, 0) {% endmacro %}

{# The counts in up to 24 runs of neighbouring knots. #}
{% macro distribution(counts, features) %}
{% set middle %}(low + (rank + 0.5) * run){% endset %}
{% for feature in features %}
{% set grid = feature.kind.grid %}
SELECT
    feature,
    round({{ grid.centre }} + {{ knot(middle, grid) }}, 1 - floor(log10(run * {{ grid.scale * grid.step }}))::INTEGER)::VARCHAR AS value,
    rank, class, sum(n) AS n
FROM (
    SELECT
        feature, class, n,
        min(value::BIGINT) OVER () AS low,
        1 + (max(value::BIGINT) OVER () - low) // 24 AS run,
        (value::BIGINT - low) // run AS rank
    FROM {{ counts }} WHERE feature = {{ feature.name | value }}
)
GROUP BY feature, low, run, rank, class
{{ sep(loop, "UNION ALL") }}
{% endfor %}
{% endmacro %}
