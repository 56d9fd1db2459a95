{# P(x | class) = sum over knots of n(knot) * N(x; knot, bandwidth^2) / n(class) #}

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
