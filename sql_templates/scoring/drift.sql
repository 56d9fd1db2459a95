{# New rows beside the statistics. `chance` is 1 / new rows + 1 / old rows, which scales all noise. #}
{% from "kinds/categorical.sql" import quickly_plain %}

{# One cell's term of the population stability index. An empty cell counts as half a row. #}
{% macro psi(new, old, chance) %}
({{ new }} - {{ old }}) * ln(greatest({{ new }}, {{ chance }} / 2, 1e-4) / greatest({{ old }}, {{ chance }} / 2, 1e-4))
{% endmacro %}

{# Without drift, psi / chance is chi-squared. It must exceed its mean by 0.2, and its 99.999th percentile. #}
{% macro is_large(psi, freedom, chance) %}
{{ psi }} > {{ freedom }} * {{ chance }} + greatest(0.2, (4.3 * sqrt(2 * {{ freedom }}) + 14) * {{ chance }})
{% endmacro %}

{% macro drift(steps, statistics, has_numbers) %}
WITH {{ steps | join(",\n") }},
nb__named AS (  -- The counts of bins and of count columns
    SELECT id, step, position, is_open, n
    FROM (
        SELECT id, feature, step, unnest(names) COLLATE C AS value, generate_subscripts(names, 1) AS position,
            list_position(open_ends, value) NOTNULL AS is_open
        FROM nb__watches
    ) JOIN {{ statistics.counts }} USING (feature, value)
),
nb__sides AS NOT MATERIALIZED (
    SELECT id, form, is_text, value, NULL AS rank, n AS old, 0 AS new FROM {{ statistics.counts }} JOIN nb__watches USING (feature)
    WHERE value NOTNULL AND form IN ('levels', 'terms', 'knots')
    UNION ALL SELECT id, form, 0, NULL, 1 + ceil((position - 1) / nb__named.step), n, 0 FROM nb__named JOIN nb__watches USING (id) WHERE form = 'bins'
    UNION ALL SELECT id, form, is_text, value, rank, 0, n FROM nb__tallies JOIN nb__watches USING (id) WHERE n > 0
),
nb__cells AS MATERIALIZED (  -- Levels are matched as scoring matches them, where a reader may have made yes into true
    SELECT id, value, rank, sum(old) AS old, sum(new) AS new
    FROM (
        SELECT id, old, new, NULL AS rank, CASE
            WHEN NOT bool_or(plain IN ('true', 'false')) OVER (PARTITION BY id) THEN plain
            WHEN plain IN ('t', 'yes', 'y', '1') THEN 'true' WHEN plain IN ('f', 'no', 'n', '0') THEN 'false' ELSE plain END COLLATE C AS value
        FROM (SELECT *, {{ quickly_plain(sql("value")) }} AS plain FROM nb__sides WHERE form = 'levels')
        WHERE is_text > 0 OR plain <> 'nan'
        UNION ALL
        SELECT id, old, new, CASE form WHEN 'knots' THEN value::DOUBLE ELSE rank END, CASE form WHEN 'terms' THEN value END
        FROM nb__sides WHERE form <> 'levels'
    )
    GROUP BY ALL
),
nb__columns AS MATERIALIZED (  -- Values seen once estimate how much is unseen anyway (Good and Turing)
    SELECT
        *, coalesce(CASE form WHEN 'levels' THEN new_mass ELSE tallied END, 0) AS present,
        CASE form WHEN 'terms' THEN NULL WHEN 'total' THEN with_value ELSE {% if has_numbers %}coalesce(measured, old_mass){% else %}old_mass{% endif %} END AS old_present,
        1 / greatest(present * new_unit, 1) + 1 / greatest(coalesce(old_present, old_total) * old_unit, 1) AS chance
    FROM nb__watches
    LEFT JOIN (SELECT id, sum(present) AS tallied, sum(outside) AS outside, any_value(sums) AS sums FROM nb__tallies GROUP BY id) USING (id)
    LEFT JOIN (
        SELECT id, sum(n) FILTER (is_open) AS at_ends, sum(n) FILTER (position = 1) AS events, sum(n) FILTER (position = 2) AS with_value
        FROM nb__named GROUP BY id
    ) USING (id)
    LEFT JOIN (
        SELECT
            id, sum(old) AS old_mass, sum(new) AS new_mass, sum(new) FILTER (old = 0 AND rank ISNULL) AS novel,
            sum(old) FILTER (rank ISNULL AND old * old_unit < CASE form WHEN 'terms' THEN 2.5 ELSE 1.5 END) AS singles,
            min(rank) FILTER (old > 0) AS lowest, max(rank) FILTER (old > 0) AS highest
        FROM nb__cells JOIN nb__watches USING (id) GROUP BY id
    ) USING (id)
{% if has_numbers %}
    LEFT JOIN (
        SELECT id, sum(n) AS measured, sum(n * x) / measured AS mean, sum(squares + n * x * x) / measured - sum(n * x) / measured * sum(n * x) / measured AS variance, min(squares / n) AS narrowest
        FROM (
            SELECT id, n, (mean - centre) / radius AS x, m2 / radius / radius AS squares
            FROM {{ statistics.moments }} JOIN nb__watches USING (feature) WHERE form = 'moments'
        ) GROUP BY id
    ) USING (id)
{% endif %}
),
nb__shares AS (  -- Rare values are pooled with the unseen ones
    SELECT
        id, chance, rank, CASE WHEN old >= least(0.05 * old_mass, greatest(10 / old_unit, 5e-4 * old_mass)) THEN value END AS common,
        sum(old) / any_value(old_mass) AS p, sum(new) / any_value(new_mass) AS q,
        sum(new) FILTER (form = 'knots' AND rank NOT BETWEEN lowest AND highest) AS off_grid
    FROM nb__cells JOIN nb__columns USING (id)
    WHERE old_mass > 0 AND new_mass > 0
    GROUP BY id, chance, rank, common
),
nb__indexes AS (  -- Neighbours share a bucket until it expects five rows
    SELECT id, count(*) - 1 AS freedom, sum({{ psi(sql("q"), sql("p"), sql("chance")) }}) AS shift, sum(off_grid) AS off_grid
    FROM (
        SELECT id, chance, sum(p) AS p, sum(q) AS q, sum(off_grid) AS off_grid
        FROM (
            SELECT *, CASE WHEN rank NOTNULL OR common NOTNULL THEN floor(
                (sum(p) OVER (PARTITION BY id ORDER BY common ISNULL ASC, rank ASC, round(p, 9) DESC, common ASC ROWS UNBOUNDED PRECEDING) - p / 2)
                / least(greatest(5 * chance, 0.01), 0.25) + 1e-6) END AS bucket
            FROM nb__shares
        ) GROUP BY id, chance, bucket
    ) GROUP BY id
{% if has_numbers %}
    UNION ALL
    {{ between_curves() | indent }}
{% endif %}
)
SELECT name AS feature, missing, unseen, out_of_range, shift + gaps AS psi, coalesce(
    {{ is_large(sql("gaps"), 1, sql("chance_of_gaps")) }} OR NOT is_later AND (
        {{ is_large(sql("shift"), sql("freedom"), sql("chance")) }}
        -- Or strange values exceed their usual share by 5 points and 4.5 standard errors.
        OR (unseen + out_of_range) / (1 - missing) - usual > 0.05 + 4.5 * sqrt((usual + 0.05) * greatest(0.95 - usual, 0.1) * chance) AND present > 0
    ), false) AS drifted
FROM (
    SELECT
        id, name, present, chance, coalesce(freedom, 0) AS freedom, coalesce(nb__indexes.shift, 0) AS shift,
        round(1 - present / new_total, 12) + 0 AS missing,
        present / new_total * CASE WHEN new_mass > 0 THEN coalesce(novel, 0) / new_mass ELSE (form = 'terms')::INTEGER END AS unseen,
        coalesce(off_grid, outside, 0) / new_total AS out_of_range,
        CASE WHEN old_present ISNULL AND form <> 'terms' AND form <> 'total' THEN 1
            ELSE beyond + coalesce(coalesce(singles, at_ends) / old_mass, 0) END AS usual,
        is_clock > 0 AND out_of_range > 0.05 AS is_later,
        -- Where gaps were not counted, they are new as far as the amount per row has fallen.
        coalesce(1 - old_present / old_total, missing * least(1,
            (coalesce(new_mass, sums[1] * radius, 0) * new_unit + 5) / (coalesce(old_mass, events) / old_total * new_total * new_unit + 5))) AS old_missing,
        1 / (new_total * new_unit) + 1 / (old_total * old_unit) AS chance_of_gaps,
        {{ psi(sql("missing"), sql("old_missing"), sql("chance_of_gaps")) }}
            + {{ psi(sql("(1 - missing)"), sql("(1 - old_missing)"), sql("chance_of_gaps")) }} AS gaps
    FROM nb__columns LEFT JOIN nb__indexes USING (id)
)
ORDER BY id ASC
{% endmacro %}

{# Without bins, the index of two bell curves: their squared distance, plus half the squared log of
   their variances' ratio. That ratio swings widely under heavy tails, so it counts only if the new
   rows have none, and beyond a margin. A count has no stored variance, and gets at least Poisson's. #}
{% macro between_curves() %}
SELECT id, 1, pow(m - old_mean, 2) / greatest(v, old_variance, 1e-200) + CASE WHEN form = 'moments' AND v > 1e-12 * m * m AND fourth < 6 * v * v
    THEN pow(greatest(ln(v / old_variance) - 0.2 - 4 * sqrt(chance), ln(greatest(narrowest, 1e-200) / v) - ln(16) - 8 * sqrt(chance), 0), 2) / 2 ELSE 0 END, NULL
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
