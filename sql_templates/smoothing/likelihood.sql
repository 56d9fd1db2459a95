{# From counts to log P(value | class). #}

{# CTEs that end in `cells`, with all that a formula may use:
     n        the value's count in the class     n_class  the class's count of all values
     k        the number of distinct values      n_all    all classes' count of all values
     share    the class's share of all rows
   Unless `dense`, the pairs that no row had are one cell per class, marked `is_default`. #}
{% macro cells(counts, dense) %}
observed AS NOT MATERIALIZED (FROM {{ counts }}),
known AS (SELECT DISTINCT feature, value FROM observed),
by_class AS (
    SELECT feature, class, share, k, coalesce(total, 0) AS n_class, sum(n_class) OVER (PARTITION BY feature) AS n_all
    FROM (SELECT feature, count(*) AS k FROM known GROUP BY feature)
    CROSS JOIN classes
    LEFT JOIN (SELECT feature, class, fsum(n) AS total FROM observed GROUP BY feature, class) USING (feature, class)
),
cells AS NOT MATERIALIZED (
{% if dense %}
    SELECT by_class.*, known.value, coalesce(n, 0) AS n, false AS is_default
    FROM known JOIN by_class ON by_class.feature = known.feature
    LEFT JOIN observed
        ON observed.feature = known.feature AND observed.class = by_class.class
        AND observed.value IS NOT DISTINCT FROM known.value
{% else %}
    SELECT by_class.*, value, n, false AS is_default FROM observed JOIN by_class USING (feature, class)
    UNION ALL
    SELECT *, NULL, 0, true FROM by_class
{% endif %}
)
{% endmacro %}

{# The textbook's estimate. Unsmoothed, a class with no counts is uniform. #}
{% macro lidstone(options, n=sql("n"), total=sql("n_class"), k=none) %}
{% if options.alpha %}
ln(({{ n }} + {{ options.alpha }}) / ({{ total }} + {{ options.alpha }} * {{ k or options.smoothing_k or sql("k") }}))
{% else %}
CASE WHEN {{ total }} <= 0 THEN -ln({{ k or sql("k") }}) WHEN {{ n }} > 0 THEN ln({{ n }} / {{ total }}) ELSE {{ options.log_of_zero }} END
{% endif %}
{% endmacro %}

{# With each class's alpha in proportion to its size, so that a rare value favours no class. #}
{% macro m_estimate(m) %}
ln((n + {{ m }} * share) / (n_class + {{ m }} * share * k))
{% endmacro %}
