{# From counts to log P(value | class). `cell` is described in kinds/likelihood.py. #}

{# P = (n + alpha) / (n_class + alpha * k). Unsmoothed, a class with no counts is uniform. #}
{% macro lidstone(cell, options, log_of_zero) %}
{% if options.alpha %}
ln(({{ cell.n }} + {{ options.alpha }}) / ({{ cell.n_class }} + {{ options.alpha }} * {{ options.smoothing_k or cell.k }}))
{% else %}
CASE
    WHEN {{ cell.n_class }} <= 0 THEN -ln({{ cell.k }})
    WHEN {{ cell.n }} > 0 THEN ln({{ cell.n }} / {{ cell.n_class }})
    ELSE {{ log_of_zero }}
END
{% endif %}
{% endmacro %}

{# The same, with each class's alpha in proportion to its size. #}
{% macro towards_prior(cell, pseudo_rows) %}
ln(({{ cell.n }} + {{ pseudo_rows }} * {{ cell.share }}) / ({{ cell.n_class }} + {{ pseudo_rows }} * {{ cell.share }} * {{ cell.k }}))
{% endmacro %}

{# (feature, value, log-probabilities by place). `rank` orders the values of a domain. #}
{% macro dense(counts, places, features_by_formula, domains) %}
WITH observed AS (
    SELECT * FROM {{ counts }}
    WHERE feature IN (SELECT unnest({{ features_by_formula.values() | sum(start=[]) | texts }}))
),
known AS (
    SELECT feature, value, max(rank) AS rank
    FROM (
        SELECT feature, value, NULL::BIGINT AS rank FROM observed
{% if domains %}
        UNION ALL
        SELECT feature, unnest(domain), generate_subscripts(domain, 1)
        FROM (VALUES {% for feature, domain in domains.items() %}({{ feature | value }}, {{ domain | texts }}){{ sep(loop) }}{% endfor %}) AS domains(feature, domain)
{% endif %}
    )
    GROUP BY feature, value
),
counted AS (
    SELECT known.feature, known.value, rank, place, share, coalesce(observed.n, 0) AS n
    FROM known
    CROSS JOIN {{ places }} AS places
    LEFT JOIN observed
        ON observed.feature = known.feature AND observed.class = places.class
        AND observed.value IS NOT DISTINCT FROM known.value
),
cells AS (
    SELECT
        *,
        sum(n) OVER (PARTITION BY feature, value) AS n_value,
        sum(n) OVER (PARTITION BY feature, place) AS n_class,
        count(*) OVER (PARTITION BY feature, place) AS k,
        sum(n) OVER (PARTITION BY feature) AS n_all
    FROM counted
),
smoothed AS (
    SELECT feature, value, place, CASE
{% for formula, features in features_by_formula.items() %}
        WHEN {% if loop.last %}true{% else %}list_contains({{ features | texts }}, feature){% endif %} THEN {{ formula }}
{% endfor %}
    END AS log_p
    FROM cells
)
SELECT feature, value, list(log_p ORDER BY place ASC)
FROM smoothed
GROUP BY feature, value
ORDER BY value ASC
{% endmacro %}
