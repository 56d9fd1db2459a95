{# The statistics (`old`) beside the tallies of the new rows (`new`): by value, and by column. #}
{% from "kinds/categorical.sql" import quickly_plain %}

{% macro cells(counts) %}
nb__named AS (  -- The counts of bins and of count columns
    SELECT id, form, step, position, is_open, n
    FROM (
        SELECT
            id, form, feature, step, unnest(names) COLLATE C AS value, generate_subscripts(names, 1) AS position,
            list_position(open_ends, value) NOTNULL AS is_open
        FROM nb__watches
    ) JOIN {{ counts }} USING (feature, value)
),
nb__sides AS NOT MATERIALIZED (
    SELECT id, form, is_text, value, NULL AS rank, n AS old, 0 AS new
    FROM {{ counts }} JOIN nb__watches USING (feature)
    WHERE value NOTNULL AND form IN ('levels', 'terms', 'knots')
    UNION ALL
    SELECT id, form, 0, NULL, 1 + ceil((position - 1) / step), n, 0 FROM nb__named WHERE form = 'bins'
    UNION ALL
    SELECT id, form, is_text, value, rank, 0, n FROM nb__tallies JOIN nb__watches USING (id) WHERE n > 0
),
nb__cells AS MATERIALIZED (  -- Levels go by their plain spelling, and a reader may have made yes into true
    SELECT id, value, rank, sum(old) AS old, sum(new) AS new
    FROM (
        SELECT id, old, new, NULL AS rank, CASE
            WHEN NOT bool_or(plain IN ('true', 'false')) OVER (PARTITION BY id) THEN plain
            WHEN plain IN ('t', 'yes', 'y', '1') THEN 'true'
            WHEN plain IN ('f', 'no', 'n', '0') THEN 'false'
            ELSE plain END COLLATE C AS value
        FROM (SELECT *, {{ quickly_plain(sql("value")) }} AS plain FROM nb__sides WHERE form = 'levels')
        WHERE is_text > 0 OR plain <> 'nan'
        UNION ALL
        SELECT id, old, new, CASE form WHEN 'knots' THEN value::DOUBLE ELSE rank END, CASE form WHEN 'terms' THEN value END
        FROM nb__sides WHERE form <> 'levels'
    )
    GROUP BY ALL
)
{% endmacro %}

{# `chance` is 1 / new rows + 1 / old rows, the scale of all sampling noise. `singles`, the values
   seen about once, estimates how much is unseen anyway (Good and Turing). #}
{% macro columns(moments, has_numbers) %}
nb__columns AS MATERIALIZED (
    SELECT
        *, coalesce(CASE form WHEN 'levels' THEN new_mass ELSE tallied END, 0) AS present,
        CASE form
            WHEN 'terms' THEN NULL
            WHEN 'total' THEN with_value
{% if has_numbers %}
            WHEN 'moments' THEN measured
{% endif %}
            ELSE old_mass END AS old_present,
        1 / greatest(present * new_unit, 1) + 1 / greatest(coalesce(old_present, old_total) * old_unit, 1) AS chance
    FROM nb__watches
    LEFT JOIN (
        SELECT id, sum(present) AS tallied, sum(outside) AS outside, any_value(sums) AS sums
        FROM nb__tallies GROUP BY id
    ) USING (id)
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
        SELECT
            id, sum(n) AS measured, sum(n * x) / measured AS mean, min(squares / n) AS narrowest,
            sum(squares + n * x * x) / measured - pow(sum(n * x) / measured, 2) AS variance
        FROM (
            SELECT id, n, (mean - centre) / radius AS x, m2 / radius / radius AS squares
            FROM {{ moments }} JOIN nb__watches USING (feature) WHERE form = 'moments'
        ) GROUP BY id
    ) USING (id)
{% endif %}
)
{% endmacro %}
