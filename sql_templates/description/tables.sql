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
{% for column in ("is_counted", "is_bag", "repeats", "by_column") %}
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
-- Mutual information is the mean over rows of ln(P(value | class) / P(value)), here in nats.
by_value AS (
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

{# A value speaks for a class by how much more usual it is there than in the other classes.
   The square root of its share keeps both rare flukes and common fillers from the top. #}
{% macro contrasts(cells) %}
{{ quotable(cells) }},
contrasts AS (
    SELECT
        *, n_class / n_all AS share,
        ((n + share) / n_class) / ((greatest(n_value - n, 0) + 1 - share) / (n_all - n_class)) AS ratio,
        round(weight * sqrt(least(n / (share * rows), 1)) * ln(ratio), 12) AS score
    FROM (FROM quotable WHERE n > bar AND weight > 0 AND n_all > n_class * (1 + 1e-12)), overall
    WHERE ratio > 1 + 1e-9
)
{% endmacro %}

{% macro telling_values(cells, most) %}
{{ contrasts(cells) }}
SELECT class, feature, value, ratio AS times_as_likely, score
FROM (
    FROM contrasts WHERE rank IS NULL
    UNION ALL  -- Neighbouring stretches of one number would all say the same.
    FROM contrasts WHERE rank IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY class, feature ORDER BY score DESC, rank ASC) = 1
)
QUALIFY row_number() OVER (PARTITION BY class ORDER BY score DESC, feature ASC, value ASC NULLS LAST) <= {{ most }}
ORDER BY class ASC, score DESC, feature ASC, value ASC NULLS LAST
{% endmacro %}

{# (conditions, rows, class, its share of them): each class's best, then each one's next best. #}
{% macro rules(cells) %}
{{ contrasts(cells) }}
SELECT value, n_value, class, n / n_value
FROM (FROM contrasts QUALIFY row_number() OVER (PARTITION BY value ORDER BY score DESC, feature ASC, class ASC) = 1)
ORDER BY row_number() OVER (PARTITION BY class ORDER BY score DESC, value ASC) ASC, score DESC, value ASC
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
