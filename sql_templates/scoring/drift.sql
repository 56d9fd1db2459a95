{# Whether each column has drifted. docs/running.md gives the rules in words. #}

{# One cell's term of the population stability index. An empty cell counts as half a row. #}
{% macro psi(new, old, chance) %}
({{ new }} - {{ old }}) * ln(greatest({{ new }}, {{ chance }} / 2, 1e-4) / greatest({{ old }}, {{ chance }} / 2, 1e-4))
{% endmacro %}

{# Without drift, psi / chance is chi-squared. It must pass its mean by 0.2, and about its 99.999th percentile. #}
{% macro is_large(psi, freedom, chance) %}
{{ psi }} > {{ freedom }} * {{ chance }} + greatest(0.2, (4.3 * sqrt(2 * {{ freedom }}) + 14) * {{ chance }})
{% endmacro %}

{# By 5 points and 4.5 standard errors. #}
{% macro exceeds(share, usual) %}
{{ share }} - {{ usual }} > 0.05 + 4.5 * sqrt(({{ usual }} + 0.05) * greatest(0.95 - {{ usual }}, 0.1) * chance)
{% endmacro %}

{% macro drift(steps, has_numbers) %}
WITH {{ steps | join(",\n") }},
nb__indexes AS (
    {{ between_buckets() | indent }}
{% if has_numbers %}
    UNION ALL
    {{ between_curves() | indent }}
{% endif %}
),
nb__measures AS (
    SELECT
        id, name, chance, coalesce(freedom, 0) AS freedom, coalesce(nb__indexes.shift, 0) AS shift,
        abs(round(1 - present / new_total, 12)) AS missing,
        present / new_total * CASE WHEN new_mass > 0 THEN coalesce(novel, 0) / new_mass ELSE (form = 'terms')::INTEGER END AS unseen,
        coalesce(off_grid, outside, 0) / new_total AS out_of_range,
        CASE WHEN old_present ISNULL AND form NOT IN ('terms', 'total') THEN 1
            ELSE beyond + coalesce(coalesce(singles, at_ends) / nullif(old_mass, 0), 0) END AS usual,
        is_clock > 0 AND out_of_range > 0.05 AS is_later,
        -- Where gaps were not counted, they are new as far as the amount per row has fallen.
        coalesce(new_mass, sums[1] * radius, 0) * new_unit AS amount,
        coalesce(old_mass, events) / old_total * new_total * new_unit AS expected,
        coalesce(1 - old_present / old_total, missing * least(1, (amount + 5) / (expected + 5))) AS old_missing,
        1 / (new_total * new_unit) + 1 / greatest(old_total * old_unit, 1) AS chance_of_gaps
    FROM nb__columns LEFT JOIN nb__indexes USING (id)
)
SELECT name AS feature, missing, unseen, out_of_range, round(shift + gaps, 12) AS psi, coalesce(
    {{ is_large(sql("gaps"), 1, sql("chance_of_gaps")) }}
    OR NOT is_later AND (
        {{ is_large(sql("shift"), sql("freedom"), sql("chance")) }}
        OR {{ exceeds(sql("(unseen + out_of_range) / nullif(1 - missing, 0)"), sql("usual")) }}
    ), false) AS drifted
FROM (
    SELECT *, {{ psi(sql("missing"), sql("old_missing"), sql("chance_of_gaps")) }}
        + {{ psi(sql("(1 - missing)"), sql("(1 - old_missing)"), sql("chance_of_gaps")) }} AS gaps
    FROM nb__measures
)
ORDER BY id ASC
{% endmacro %}

{# Rare values are pooled with the unseen ones. The others, by rank or by share, fill a bucket
   until it expects five rows. #}
{% macro between_buckets() %}
SELECT id, count(*) - 1 AS freedom, sum({{ psi(sql("q"), sql("p"), sql("chance")) }}) AS shift, sum(off_grid) AS off_grid
FROM (
    SELECT id, chance, sum(p) AS p, sum(q) AS q, sum(off_grid) AS off_grid
    FROM (
        SELECT
            *, sum(p) OVER (PARTITION BY id ORDER BY common ISNULL ASC, rank ASC, round(p, 9) DESC, common ASC ROWS UNBOUNDED PRECEDING) - p / 2 AS below,
            least(greatest(5 * chance, CASE form WHEN 'knots' THEN 0.05 ELSE 0.01 END), 0.25) AS width
        FROM (
            SELECT
                id, form, chance, rank,
                CASE WHEN old >= least(0.05 * old_mass, greatest(10 / old_unit, 5e-4 * old_mass)) THEN value END AS common,
                sum(old / old_mass) AS p, sum(new / new_mass) AS q,
                sum(new) FILTER (form = 'knots' AND rank NOT BETWEEN lowest AND highest) AS off_grid
            FROM nb__cells JOIN nb__columns USING (id)
            WHERE old_mass > 0 AND new_mass > 0
            GROUP BY id, form, chance, rank, common
        )
    )
    GROUP BY id, chance, CASE WHEN rank NOTNULL OR common NOTNULL THEN floor(below / width + 1e-6) END
)
GROUP BY id
{% endmacro %}

{# Without bins, the index of two bell curves: their squared distance, plus half the squared log of
   their variances' ratio. That ratio swings widely under heavy tails, so it counts only if the new
   rows have none, and beyond a margin. A count has no stored variance, and gets at least Poisson's. #}
{% macro between_curves() %}
SELECT
    id, 1,
    pow(m - old_mean, 2) / greatest(old_variance, v * CASE form WHEN 'moments' THEN least(100 * chance, 1) ELSE 1 END)
    + CASE WHEN form = 'moments' AND v > 1e-12 * m * m AND fourth < 6 * v * v THEN pow(greatest(
        ln(v / old_variance) - 0.2 - 4 * sqrt(chance),
        ln(greatest(narrowest, 1e-200) / v) - ln(16) - 8 * sqrt(chance), 0), 2) / 2 ELSE 0 END,
    NULL
FROM (
    SELECT
        *, CASE WHEN old_present ISNULL THEN new_total ELSE present END AS size,
        sums[1] / size AS m, sums[2] / size - m * m AS v,
        (sums[4] - 4 * m * sums[3] + 6 * m * m * sums[2]) / size - 3 * pow(m, 4) AS fourth,
        coalesce(mean, events / coalesce(old_present, old_total) / radius, 0) AS old_mean,
        greatest(coalesce(variance, old_mean / radius + 20 * chance * old_mean * old_mean), 1e-200) AS old_variance
    FROM nb__columns WHERE sums NOTNULL AND present > 0
)
{% endmacro %}
