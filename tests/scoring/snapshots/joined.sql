-- The naive Bayes model weather, which predicts play
WITH nb__input AS MATERIALIZED (
    SELECT *, "rowid" AS nb__row FROM "weather"
), nb__read AS NOT MATERIALIZED (  -- Read each column as training did
    SELECT *,
        "outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite("temp"::DOUBLE) THEN "temp"::DOUBLE END AS nb__number_temp
    FROM nb__input AS r
), nb__summed AS (
    WITH nb__values AS MATERIALIZED (  -- Each row's values, and how much it has of each
        SELECT
            nb__row, unnest(['outlook']) COLLATE C AS feature, unnest('[1.0]'::DOUBLE[]) AS weight, unnest('[1]'::BIGINT[]) AS "column", false AS is_term,
            unnest([1e0]::DOUBLE[]) AS amount,
            unnest([
                (CASE WHEN list_position(['rain', 'sunny'], r.nb__level_outlook) > 0 THEN r.nb__level_outlook
                    ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], r.nb__level_outlook) END)::VARCHAR
            ]) COLLATE C AS value
        FROM nb__read AS r
    ), nb__known AS (  -- Their log-probabilities, as a list over the classes that have one
        SELECT *
        FROM (
            SELECT
                nb__row, found.feature, weight, coalesce(listed."column", found."column") AS "column", found.value,
                CASE WHEN idf IS NULL THEN amount ELSE (1 + ln(amount)) * idf END AS amount, classes, log_ps, base
            FROM nb__values AS found
            LEFT JOIN (
                SELECT *, value AS key, NULL::BIGINT AS "column" FROM (
                    SELECT
                        feature, value, any_value(spelling) AS spelling, any_value(idf) AS idf,
                        sum(CASE WHEN is_default THEN log_p ELSE 0 END) AS base,
                        list(class_index) AS classes, list(log_p - coalesce(log_p_absent, 0)) AS log_ps
                    FROM (
                            FROM (SELECT *, value AS key FROM (
                                SELECT nb__table.*
                                FROM (FROM "memory"."nb_weather"."model" WHERE CASE WHEN stamp = '...' THEN true ELSE error('nbsql: The model ''weather'' has changed since this query was made. Make it again.') END) AS nb__stamp, "memory"."nb_weather"."log_probabilities" AS nb__table
                            )) AS pairs
                            SEMI JOIN nb__values ON nb__values.feature = pairs.feature AND nb__values.value IS NOT DISTINCT FROM pairs.key
                            WHERE list_contains(['outlook'], pairs.feature)
                        )
                    LEFT JOIN (SELECT label::VARCHAR COLLATE C AS class, class_index, ('[0.5, 0.5]'::DOUBLE[])[class_index] AS share
                        FROM (SELECT unnest((['no', 'yes'])) AS label, unnest(range(1, 3)) AS class_index)) USING (class)
                    WHERE NOT is_default OR class IS NULL
                    GROUP BY feature, value
                )
            ) AS listed ON listed.feature = found.feature AND listed.key IS NOT DISTINCT FROM found.value
            WHERE listed.feature IS NOT NULL OR NOT is_term
        )
    ),
    nb__contributions AS (  -- weight(feature) * ln P(value | class), for each value and class
        SELECT 0 AS nb__row, '' COLLATE C AS feature, 0 AS "column", '' COLLATE C AS value, 0 AS class_index, 0e0 AS contribution WHERE false
        UNION ALL
        SELECT nb__row, feature, "column", value, class_index, coalesce(weight * amount * coalesce(log_ps[list_position(classes, class_index)], ('[[0.0, 0.0]]'::DOUBLE[][])[list_position(['outlook'], feature)][class_index] + base), 0)
        FROM nb__known CROSS JOIN range(1, 3) AS classes(class_index)
        UNION ALL
        SELECT nb__row, feature, "column", NULL, class_index, weight * CASE WHEN x IS NULL THEN 0 ELSE -ln(2 * pi() * variance) / 2 - 0.5e0 / variance * (x - mean - mean_rest) * (x - mean - mean_rest) END
        FROM (SELECT nb__row, unnest(['temp']) COLLATE C AS feature, unnest('[1.0]'::DOUBLE[]) AS weight, unnest('[2]'::BIGINT[]) AS "column", unnest([r.nb__number_temp]) AS x FROM nb__read AS r)
        CROSS JOIN range(1, 3) AS classes(class_index)
        JOIN (FROM (
                SELECT nb__table.*
                FROM (FROM "memory"."nb_weather"."model" WHERE CASE WHEN stamp = '...' THEN true ELSE error('nbsql: The model ''weather'' has changed since this query was made. Make it again.') END) AS nb__stamp, "memory"."nb_weather"."gaussians" AS nb__table
            ) JOIN (SELECT label::VARCHAR COLLATE C AS class, class_index, ('[0.5, 0.5]'::DOUBLE[])[class_index] AS share
                FROM (SELECT unnest((['no', 'yes'])) AS label, unnest(range(1, 3)) AS class_index)) USING (class)) USING (feature, class_index)
    )
    SELECT nb__row, list(total ORDER BY class_index ASC) AS nb__sums
    FROM (SELECT nb__row, class_index, sum(contribution) AS total FROM nb__contributions GROUP BY nb__row, class_index)
    GROUP BY nb__row
), nb__joined AS NOT MATERIALIZED (  -- Bring in the sums from the tables
    SELECT *
    FROM nb__read AS r
    LEFT JOIN nb__summed USING (nb__row)
), nb__looked_up AS NOT MATERIALIZED (  -- Look up the log-probabilities
    SELECT *, nb__sums AS nb__sum
    FROM nb__joined AS r
), nb__scored AS NOT MATERIALIZED (  -- ln P(class) + the sum of ln P(value | class)
    SELECT *, ln(0.5e0)
        + coalesce(r.nb__sum[1], 0) AS nb__score_no, ln(0.5e0)
        + coalesce(r.nb__sum[2], 0) AS nb__score_yes
    FROM nb__looked_up AS r
), nb__compared AS NOT MATERIALIZED (  -- Find the best score
    SELECT *, [r.nb__score_no, r.nb__score_yes] AS nb__scores, greatest(r.nb__score_no, r.nb__score_yes) AS nb__top
    FROM nb__scored AS r
), nb__exponentiated AS NOT MATERIALIZED (  -- Leave log space; a row that no class can explain gets NULL
    SELECT *, CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN list_transform(r.nb__scores, lambda nb__score: exp(nb__score - r.nb__top + 2048 - 2048)) END AS nb__unnormalised
    FROM nb__compared AS r
), nb__decided AS NOT MATERIALIZED (  -- Choose the class; a tie goes to the larger prior
    SELECT *, list_sum(r.nb__unnormalised) AS nb__total, list_position(r.nb__unnormalised, 1) AS nb__choice
    FROM nb__exponentiated AS r
)
SELECT
    "outlook", "temp", "play",
    (['no', 'yes'])[r.nb__choice] AS "prediction",
    1 / r.nb__total AS "probability"
FROM nb__decided AS r
ORDER BY nb__row ASC
