{# What the statistics say, in terms that suit every kind. `traits` are described in tables.py. #}

{# CTEs: `traits`, by feature; `cells`, the rows of each class at each value; and `by_class`.
   A bag's NULL value counts documents, not a term. #}
{% macro cells(counts, traits, curves, classes) %}
{% set ordered = traits | selectattr("order") | list %}
WITH traits AS (
    SELECT
        unnest({{ traits | map(attribute="feature") | texts }}) COLLATE C AS feature, unnest(range({{ traits | length }})) AS position,
{% for column in ("weight", "too_few") %}
        unnest({{ traits | map(attribute=column) | list | doubles }}) AS {{ column | name }},
{% endfor %}
{% for column in ("is_counted", "is_bag", "is_scaled", "repeats", "by_column") %}
        unnest({{ traits | map(attribute=column) | booleans }}) AS {{ column | name }},
{% endfor %}
),
ranks AS (
    SELECT feature COLLATE C AS feature, unnest(names) COLLATE C AS value, generate_subscripts(names, 1) AS rank, len(names) AS last
    FROM (SELECT unnest({{ ordered | map(attribute="feature") | texts }}) AS feature, unnest({{ ordered | map(attribute="order") | text_lists }}) AS names)
),
cells AS MATERIALIZED (
    SELECT feature, value, rank, class, n
    FROM {{ counts }} JOIN traits USING (feature) LEFT JOIN ranks USING (feature, value)
    WHERE is_counted AND (value IS NOT NULL OR NOT is_bag)
{% for query in curves %}
    UNION ALL
    SELECT feature, value COLLATE C, rank, class, n FROM ({{ query }}) WHERE n > 0
{% endfor %}
),
by_class AS (
    SELECT feature, class, sum(n) AS n_class, sum(sum(n)) OVER (PARTITION BY feature) AS n_all
    FROM cells GROUP BY feature, class
),
overall AS (
    SELECT sum(n) AS rows, greatest(ln(sum(n)) - sum(n * ln(n)) / sum(n), 1e-12) AS entropy FROM {{ classes }}
),
by_value AS (  -- Mutual information is the mean over rows of ln(P(value | class) / P(value))
    SELECT
        feature, value, min(rank) AS rank, count(*) AS pairs, sum(n) AS n_value,
        sum(n * ln(n / n_class * n_all)) - n_value * ln(n_value) AS nats
    FROM cells JOIN by_class USING (feature, class)
    GROUP BY feature, value
)
{% endmacro %}

{# Adds `quotable`: the cells of the values whose count is more than too few rows could give.
   A row may repeat a word ten times, or more in a long text. An edge must not set a few apart. #}
{% macro quotable(cells) %}
{{ cells }},
bars AS (
    SELECT feature, too_few * CASE WHEN repeats THEN greatest(10, sqrt(n_all / rows)) ELSE 1 END * (1 + 1e-9) AS bar
    FROM traits JOIN (SELECT feature, max(n_all) AS n_all FROM by_class GROUP BY feature) USING (feature), overall
),
outskirts AS (
    SELECT feature, rank
    FROM (
        SELECT *, sum(n_value) OVER (same ORDER BY rank ASC) AS so_far, sum(n_value) OVER same AS n_ranked
        FROM by_value JOIN ranks USING (feature, rank) JOIN bars USING (feature)
        WHERE bar > 0
        WINDOW same AS (PARTITION BY feature)
    )
    WHERE (rank > 1 AND so_far - n_value <= bar) OR (rank < last AND n_ranked - so_far <= bar)
),
quotable AS (
    SELECT cells.*, n_value, n_class, n_all, bar, weight, position
    FROM cells JOIN by_class USING (feature, class) JOIN bars USING (feature) JOIN traits USING (feature)
    JOIN (FROM by_value ANTI JOIN outskirts USING (feature, rank)) AS kept
        ON kept.feature = cells.feature AND kept.value IS NOT DISTINCT FROM cells.value
    WHERE n_value > bar
)
{% endmacro %}

{% macro conditionals(cells) %}
{{ quotable(cells) }}
SELECT feature, value, class, n, n / n_class AS probability
FROM quotable
ORDER BY position ASC, rank ASC NULLS LAST, value ASC NULLS LAST, class ASC
{% endmacro %}

{% macro lookalike_levels(counts, features, too_few) %}
SELECT feature, min(first), arg_min(last, first)
FROM (
    SELECT feature, min(value) AS first, max(value) AS last
    FROM {{ counts }}
    WHERE feature IN (SELECT unnest({{ features | texts }})) AND n > {{ too_few }} * (1 + 1e-9)
    GROUP BY feature, lower(trim(nfc_normalize(value))) COLLATE C
    HAVING first <> last
)
GROUP BY feature
ORDER BY feature ASC
{% endmacro %}
