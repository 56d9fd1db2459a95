{# P(x | class) = sum over knots of n(knot) * N(x; knot, bandwidth^2) / n(class) #}

{% from "data/casts.sql" import as_text %}

{# (feature's index, class or NULL for all, bandwidth, median, least, greatest), where
   bandwidth = 0.9 * min(sd, IQR / 1.34) * n^(-1/5) and quantiles are R's type 7 over copies. #}
{% macro spreads(rows, values, rows_per_sampled_row) %}
WITH cells AS (
    SELECT {{ as_text(sql("nb__class")) }} AS class, nb__weight::DOUBLE AS weight,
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
{% set at %}greatest(n - 1, 0) * {{ quartile / 4 }}{% endset %}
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

{% macro position(x, grid) %}
asinh(({{ x }} - {{ grid.centre }}) / {{ grid.scale }}) / {{ grid.step }}
{% endmacro %}

{% macro knot(index, grid) %} {{ grid.scale }} * sinh({{ index }} * {{ grid.step }}) {% endmacro %}

{# Counting shares a value between the two knots beside it. #}
{% macro knots_beside() %} [floor(bag)::BIGINT, floor(bag)::BIGINT + 1] {% endmacro %}
{% macro nearness() %} [1 - (bag - floor(bag)), bag - floor(bag)] {% endmacro %}

{# The log-density at each knot, from four bandwidths below the data to four above. #}
{% macro smooth(grid, bandwidths) %}
WITH counted AS (SELECT feature, class, value::BIGINT AS index, n FROM counts),
shares AS (
    -- A class without values looks like everyone.
    SELECT feature, class, class_index, index, n FROM counted JOIN classes USING (class)
    UNION ALL
    SELECT feature, classes.class, class_index, index, n FROM counted, classes
    WHERE classes.class NOT IN (SELECT class FROM counted)
),
kernels AS (
    SELECT
        feature, class_index, {{ knot(sql("index"), grid) }} AS centre,
        -- Where knots lie further apart than the bandwidth, the kernel must span the gap.
        greatest(({{ bandwidths | doubles }})[class_index], {{ grid.scale * grid.step / 2 }} * cosh(index * {{ grid.step }})) AS width,
        ln(n / sum(n) OVER (PARTITION BY feature, class_index) / (width * sqrt(2 * pi()))) AS log_height
    FROM shares
),
knots AS (
    SELECT feature, index, {{ knot(sql("index"), grid) }} AS x
    FROM (
        SELECT feature, unnest(range(
            floor(asinh(min(centre - 4 * width) / {{ grid.scale }}) / {{ grid.step }})::BIGINT,
            ceil(asinh(max(centre + 4 * width) / {{ grid.scale }}) / {{ grid.step }})::BIGINT + 1)) AS index
        FROM kernels GROUP BY feature
    )
),
-- ln(sum(exp(term))), with the largest term taken out so that nothing underflows.
terms AS (
    SELECT feature, class_index, index, list_transform(kernels, lambda k: k.log_height - (x - k.centre) * (x - k.centre) / (2 * k.width * k.width)) AS terms
    FROM knots JOIN (SELECT feature, class_index, list(kernels) AS kernels FROM kernels GROUP BY ALL) USING (feature)
)
SELECT
    feature, index::VARCHAR AS value, class, false AS is_default,
    top + ln(list_sum(list_transform(list_filter(terms, lambda term: term > top - 40), lambda term: exp(term - top)))) AS log_p
FROM (SELECT *, list_max(terms) AS top FROM terms) JOIN classes USING (class_index)
{% endmacro %}

{# Scoring: the knot below a position, and the one above it on `side` 1. #}
{% macro knot_below(at, first, last) %} greatest(least(floor({{ at }}), {{ last - 1 }}), {{ first }})::BIGINT {% endmacro %}
{% macro knot_value(below, side) %} ({{ below }} + {{ side }})::VARCHAR {% endmacro %}
{% macro knot_index(below, side, first) %} {{ below }} + {{ side + 1 - first }} {% endmacro %}
{% macro share(at, below, side) %} coalesce({% if not side %}1 - {% endif %}({{ at }} - {{ below }}), 0) {% endmacro %}

{% macro portable_knot(at, first, last) %}
CASE WHEN {{ at }} >= {{ last - 1 }} THEN {{ [last - 1, first] | max }} WHEN {{ at }} > {{ first }} THEN CAST(floor({{ at }}) AS integer) ELSE {{ first }} END
{% endmacro %}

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
