{% from "inspection/tables.sql" import quotable %}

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

{# (conditions, rows, class, its share of them): each class's best, then each one's next best.
   A long rule must be stronger to come before a short one. #}
{% macro rules(cells) %}
{{ contrasts(cells) }}
SELECT value, n_value, class, n / n_value
FROM (SELECT DISTINCT ON (value) *, score / sqrt(length(value)) AS merit FROM contrasts ORDER BY score DESC, feature ASC, class ASC)
ORDER BY row_number() OVER (PARTITION BY class ORDER BY merit DESC, value ASC) ASC, merit DESC, value ASC
{% endmacro %}
