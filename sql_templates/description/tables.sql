{# What the statistics say, in terms that suit every kind. #}

{% macro features_table(features) %}
(
    SELECT
        unnest({{ features | map(attribute="name") | texts }}) AS feature,
        unnest({{ features | map(attribute="kind.name") | texts }}) AS kind,
        unnest({{ features | map(attribute="weight") | list | doubles }}) AS weight,
        unnest(range({{ features | length }})) AS position
)
{% endmacro %}

{# (feature, value, rank, class, n, is_bag). A bag's NULL value counts documents, not a term. #}
{% macro distribution(counts, counted, orders, bags, others) %}
SELECT feature, value, {% if orders %}rank{% else %}NULL::BIGINT AS rank{% endif %}, class, n, list_contains({{ bags | texts }}, feature) AS is_bag
FROM {{ counts }}
{% if orders %}
LEFT JOIN (
    SELECT feature, unnest(names) AS value, generate_subscripts(names, 1) AS rank
    FROM (VALUES {% for feature, names in orders.items() %}({{ feature | value }}, {{ names | texts }}){{ sep(loop) }}{% endfor %}) AS orders(feature, names)
) USING (feature, value)
{% endif %}
WHERE feature IN (SELECT unnest({{ counted | texts }})) AND (value IS NOT NULL OR NOT is_bag)
{% for query in others %}
UNION ALL
SELECT *, false FROM ({{ query }}) WHERE n > 0
{% endfor %}
{% endmacro %}

{% macro conditionals(distribution, features) %}
SELECT feature, value, class, n, n / sum(n) OVER (PARTITION BY feature, class) AS probability
FROM ({{ distribution }}) JOIN {{ features_table(features) }} USING (feature)
ORDER BY position ASC, rank ASC NULLS LAST, value ASC NULLS LAST, class ASC
{% endmacro %}

{% macro curves(moments, features, sample) %}
SELECT feature, class, n, mean, sqrt(m2 / CASE WHEN {{ sample }} AND n > 1 THEN n - 1 ELSE n END) AS sd
FROM {{ moments }} JOIN {{ features_table(features) }} USING (feature)
ORDER BY position ASC, class ASC
{% endmacro %}

{# lift = P(value | class) / P(value). Mutual information is the mean of ln(lift), per row; as
   a share of the classes' entropy it runs from 0 to 1 for a feature with one value per row. #}
{% macro evidence(distribution, classes) %}
WITH cells AS MATERIALIZED ({{ distribution }}),
by_value AS (SELECT feature, value, sum(n) AS n_value FROM cells GROUP BY ALL),
by_class AS (
    SELECT feature, class, sum(n) AS n_class, sum(sum(n)) OVER (PARTITION BY feature) AS n_all
    FROM cells GROUP BY feature, class
),
overall AS (
    SELECT sum(n) AS rows, greatest(ln(sum(n)) - sum(n * ln(n)) / sum(n), 1e-12) AS entropy FROM {{ classes }}
),
evidence AS (
    SELECT
        cells.*, n_value, n_class, n_all, rows, entropy,
        (n / n_class) / (n_value / n_all) AS lift,
        n * ln(lift) / rows / entropy AS information
    FROM cells
    JOIN by_class USING (feature, class)
    JOIN by_value ON by_value.feature = cells.feature AND by_value.value IS NOT DISTINCT FROM cells.value,
    overall
)
{% endmacro %}

{# Many values look informative by chance alone, by about (pairs - values - classes + 1) / 2
   nats in all (Miller and Madow); a value seen once, by all that it has. A bag's terms overlap,
   so their information is made to level off at 1. #}
{% macro importance(evidence, features) %}
{{ evidence }},
summed AS (
    SELECT
        feature, any_value(is_bag) AS is_bag,
        greatest(
            coalesce(sum(information) FILTER (n_value > 1 OR rank IS NOT NULL OR is_bag), 0)
            - greatest(count(*) - count(DISTINCT [value]) - count(DISTINCT class) + 1, 0) / 2 / any_value(rows * entropy),
            0) AS total
    FROM evidence
    GROUP BY feature
)
SELECT
    feature, kind, weight,
    CASE WHEN is_bag THEN 1 - exp(-total) ELSE least(coalesce(total, 0), 1) END AS information,
    least(weight, 1) * information AS importance
FROM {{ features_table(features) }} LEFT JOIN summed USING (feature)
ORDER BY importance DESC, position ASC
{% endmacro %}

{% macro value_importance(evidence, features) %}
{{ evidence }}
SELECT feature, value, sum(n) AS n, greatest(round(weight * sum(information), 14), 0) AS importance
FROM evidence JOIN {{ features_table(features) }} USING (feature)
GROUP BY feature, value, weight
ORDER BY importance DESC, feature ASC, value ASC
{% endmacro %}

{# A value speaks for a class by how much more usual it is there than in the other classes.
   The square root of its share keeps both rare flukes and common fillers from the top. #}
{% macro telling_values(evidence, features, most) %}
{{ evidence }},
contrasted AS (
    SELECT
        *,
        n / (n_class / n_all * rows) AS per_row,
        ((n + n_class / n_all) / n_class) / ((greatest(n_value - n, 0) + 1 - n_class / n_all) / (n_all - n_class)) AS ratio
    FROM evidence
    WHERE n_all > n_class * (1 + 1e-12)
)
SELECT * FROM (
    SELECT class, feature, value, ratio AS times_as_likely, weight * sqrt(least(per_row, 1)) * ln(ratio) AS score
    FROM contrasted JOIN {{ features_table(features) }} USING (feature)
    WHERE ratio > 1 + 1e-9 AND weight > 0
    -- Neighbouring stretches of one number would all say the same.
    QUALIFY rank IS NULL OR row_number() OVER (PARTITION BY class, feature ORDER BY score DESC, rank ASC) = 1
)
QUALIFY row_number() OVER (PARTITION BY class ORDER BY score DESC, feature ASC, value ASC) <= {{ most }}
ORDER BY class ASC, score DESC, feature ASC, value ASC
{% endmacro %}

{% macro lookalike_levels(counts, features) %}
SELECT feature, min(levels)
FROM (
    SELECT feature, [min(value), max(value)] AS levels
    FROM {{ counts }}
    WHERE feature IN (SELECT unnest({{ features | texts }}))
    GROUP BY feature, lower(trim(nfc_normalize(value)))
    HAVING min(value) <> max(value)
)
GROUP BY feature
ORDER BY feature ASC
{% endmacro %}
