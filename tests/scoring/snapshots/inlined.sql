-- The naive Bayes model weather, which predicts play
WITH nb__read AS NOT MATERIALIZED (  -- Read each column as training did
    SELECT *,
        "outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite("temp"::DOUBLE) THEN "temp"::DOUBLE END AS nb__number_temp
    FROM "weather" AS r
), nb__found AS NOT MATERIALIZED (  -- Find each feature's value
    SELECT *,
        CASE WHEN list_position(['rain', 'sunny'], r.nb__level_outlook) > 0 THEN r.nb__level_outlook
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], r.nb__level_outlook) END AS nb__value_outlook
    FROM nb__read AS r
), nb__scored AS NOT MATERIALIZED (  -- ln P(class) + the sum of ln P(value | class)
    SELECT *,
        ln(0.5e0)
            + CASE r.nb__value_outlook WHEN 'rain' THEN -1.0986122887e0 WHEN 'sunny' THEN -0.4054651081e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 42.6666666667e0) / 2 - 0.5e0 / 42.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_no,
        ln(0.5e0)
            + CASE r.nb__value_outlook WHEN 'rain' THEN -0.4054651081e0 WHEN 'sunny' THEN -1.0986122887e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 18.6666666667e0) / 2 - 0.5e0 / 18.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_yes
    FROM nb__found AS r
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
