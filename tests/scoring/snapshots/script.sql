-- The naive Bayes model weather, exported by nbsql: its tables, then its macros.
-- Run it in DuckDB 1.5 or later, outside any transaction. It replaces nothing.

BEGIN;
SET VARIABLE nb__search_path = (
    SELECT CASE WHEN count(*) = 0 THEN current_setting('search_path')
        ELSE error('nbsql: The schema nb_weather holds a model, or a table named like one of a model''s. Drop that first.') END
    FROM duckdb_tables()
    WHERE lower(database_name) COLLATE C = lower(current_database()) AND lower(schema_name) COLLATE C = lower('nb_weather') AND list_contains('["model", "features", "left_out", "history", "classes", "counts", "moments", "idf", "log_probabilities", "gaussians", "covariances"]'::VARCHAR[], lower(table_name)));
CREATE SCHEMA IF NOT EXISTS "nb_weather";
SET schema = '"nb_weather"';

CREATE TABLE "model" AS
FROM (SELECT
    2 AS format_version, true AS made_by_nbsql,
    'play' AS target, 'VARCHAR' AS target_type, 'classic' AS method,
    '{"alpha":1.0,"smoothing_k":null,"zero_probability":0.0,"variance":"sample","constant_class":"pooled","priors":"empirical","weight":null,"interactions":true,"group":null,"time":null,"estimated_accuracy":null,"estimated_roc_auc":null,"semi_supervision":null}' AS settings,
    '...' AS stamp, '[]'::VARCHAR[] AS weight_tables);

CREATE TABLE "features" AS
FROM (SELECT
    unnest(['outlook', 'temp']) AS feature,
    unnest(['categorical', 'gaussian']) AS kind,
    unnest('[1.0, 1.0]'::DOUBLE[]) AS weight,
    unnest('[["outlook"], ["temp"]]'::VARCHAR[][]) AS "columns",
    unnest('[["VARCHAR"], ["DOUBLE"]]'::VARCHAR[][]) AS "types",
    unnest('[[""], [""]]'::VARCHAR[][]) AS "notations",
    unnest(['{"missing_level":false,"shrinkage":null}', '{"pooled":false,"clip":null}']) AS settings,
    unnest(range(1, 3)) AS position);

CREATE TABLE "left_out" AS
FROM (SELECT unnest('[]'::VARCHAR[]) AS name, unnest('[]'::VARCHAR[]) AS reason);

CREATE TABLE "history" AS
FROM (SELECT
    unnest(range(1, 2)) AS revision,
    unnest(['fit']) AS operation,
    unnest('[8]'::BIGINT[]) AS rows,
    unnest('[0]'::BIGINT[]) AS unlabelled_rows,
    unnest('[NULL]'::VARCHAR[]) AS batch,
    unnest(['...'])::TIMESTAMP AS at_utc);

CREATE TABLE "classes" AS
FROM (SELECT unnest((['no', 'yes'])) AS class, unnest('[4.0, 4.0]'::DOUBLE[]) AS n, unnest('[0.5, 0.5]'::DOUBLE[]) AS prior);

CREATE TABLE "counts" AS
FROM (SELECT "feature"::VARCHAR COLLATE C AS "feature", "value"::VARCHAR COLLATE C AS "value", "class"::VARCHAR COLLATE C AS "class", "n"::DOUBLE AS "n" FROM (VALUES
    ('outlook', 'rain', 'no', '1.0'),
    ('outlook', 'rain', 'yes', '3.0'),
    ('outlook', 'sunny', 'no', '3.0'),
    ('outlook', 'sunny', 'yes', '1.0')
) AS listed("feature", "value", "class", "n"));

CREATE TABLE "moments" AS
FROM (SELECT "feature"::VARCHAR COLLATE C AS "feature", "class"::VARCHAR COLLATE C AS "class", "n"::DOUBLE AS "n", "mean"::DOUBLE AS "mean", "m2"::DOUBLE AS "m2", "mean_rest"::DOUBLE AS "mean_rest", "peak_m2"::DOUBLE AS "peak_m2" FROM (VALUES
    ('temp', 'no', '4.0', '72.0', '128.0', '0.0', '128.0'),
    ('temp', 'yes', '4.0', '72.0', '56.0', '0.0', '56.0')
) AS listed("feature", "class", "n", "mean", "m2", "mean_rest", "peak_m2"));

CREATE TABLE "idf" AS
FROM (SELECT
    unnest('[]'::VARCHAR[])::VARCHAR COLLATE C AS "feature",
    unnest('[]'::VARCHAR[])::VARCHAR COLLATE C AS "value",
    unnest('[]'::VARCHAR[])::DOUBLE AS "idf"
);

CREATE TABLE "log_probabilities" AS
FROM (SELECT "feature"::VARCHAR COLLATE C AS "feature", "value"::VARCHAR COLLATE C AS "value", "class"::VARCHAR COLLATE C AS "class", "log_p"::DOUBLE AS "log_p", "is_default"::BOOLEAN AS "is_default", "log_p_absent"::DOUBLE AS "log_p_absent", "idf"::DOUBLE AS "idf", "spelling"::VARCHAR COLLATE C AS "spelling" FROM (VALUES
    ('outlook', 'rain', 'no', '-1.0986122887', 'false', NULL, NULL, 'rain'),
    ('outlook', 'rain', 'yes', '-0.4054651081', 'false', NULL, NULL, 'rain'),
    ('outlook', 'sunny', 'no', '-0.4054651081', 'false', NULL, NULL, 'sunny'),
    ('outlook', 'sunny', 'yes', '-1.0986122887', 'false', NULL, NULL, 'sunny')
) AS listed("feature", "value", "class", "log_p", "is_default", "log_p_absent", "idf", "spelling"));

CREATE TABLE "gaussians" AS
FROM (SELECT "feature"::VARCHAR COLLATE C AS "feature", "class"::VARCHAR COLLATE C AS "class", "mean"::DOUBLE AS "mean", "variance"::DOUBLE AS "variance", "mean_rest"::DOUBLE AS "mean_rest" FROM (VALUES
    ('temp', 'no', '72.0', '42.6666666667', '0.0'),
    ('temp', 'yes', '72.0', '18.6666666667', '0.0')
) AS listed("feature", "class", "mean", "variance", "mean_rest"));

CREATE TABLE "covariances" AS
FROM (SELECT
    unnest('[]'::VARCHAR[])::VARCHAR COLLATE C AS "feature",
    unnest('[]'::VARCHAR[])::VARCHAR COLLATE C AS "class",
    unnest('[]'::VARCHAR[])::INTEGER AS "position",
    unnest('[]'::VARCHAR[])::VARCHAR COLLATE C AS "column",
    unnest('[]'::VARCHAR[])::DOUBLE AS "mean",
    unnest('[]'::VARCHAR[])::DOUBLE[] AS "covariances"
);

-- Each row with its prediction
CREATE MACRO "predict"(nb__source, "positive" := NULL, "min_probability" := NULL, "min_margin" := NULL, "costs" := NULL, "priors" := NULL, "threshold" := NULL) AS TABLE
WITH nb__input AS NOT MATERIALIZED (
    SELECT COLUMNS(lambda nb__name: (CASE WHEN list_contains(['prediction', 'probability'], lower(nb__name) COLLATE C) OR starts_with(lower(nb__name) COLLATE C, 'nb__')
        THEN 'nbsql: The source has a column named ' || nb__name || ', like an output. Leave it out first, with SELECT * EXCLUDE (...) in a CTE or view.'
        ELSE 'true' END)::BOOLEAN) FROM query_table(nb__source) WHERE current_setting('preserve_insertion_order')
    UNION ALL
    (FROM query_table(nb__source) WHERE NOT current_setting('preserve_insertion_order') ORDER BY row_number() OVER () ASC)
), nb__read AS NOT MATERIALIZED (  -- Read each column as training did
    SELECT *,
        r."outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite(try_cast(r."temp" AS DOUBLE)) THEN try_cast(r."temp" AS DOUBLE)
                    WHEN try_cast(r."temp" AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim(r."temp"::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''temp'' must hold a number, not ''', r."temp", '''.')) END AS nb__number_temp
    FROM nb__input AS r
), nb__found AS NOT MATERIALIZED (  -- Find each feature's value
    SELECT *,
        CASE WHEN list_position(['rain', 'sunny'], r.nb__level_outlook) > 0 THEN r.nb__level_outlook
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], r.nb__level_outlook) END AS nb__value_outlook
    FROM nb__read AS r
), nb__looked_up AS NOT MATERIALIZED (  -- Look up the log-probabilities
    SELECT *,
        CASE WHEN "priors" IS NULL THEN '[-0.6931471806, -0.6931471806]'::DOUBLE[]
            WHEN cardinality("priors"::MAP(VARCHAR, DOUBLE)) <> 2 OR list_min(map_values("priors"::MAP(VARCHAR, DOUBLE))) < 0 OR abs(list_sum(map_values("priors"::MAP(VARCHAR, DOUBLE))) - 1) > 1e-6 THEN error('nbsql: priors must give every class a probability, and sum to 1.')
            ELSE list_transform(list_select(map_values("priors"::MAP(VARCHAR, DOUBLE)), list_grade_up(list_transform(map_keys("priors"::MAP(VARCHAR, DOUBLE)), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: priors names ''', nb__key, ''', which is not a class.')))), 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE -1e+200 END) END AS nb__log_priors
    FROM nb__found AS r
), nb__scored AS NOT MATERIALIZED (  -- ln P(class) + the sum of ln P(value | class)
    SELECT *,
        r.nb__log_priors[1]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -1.0986122887e0 WHEN 'sunny' THEN -0.4054651081e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 42.6666666667e0) / 2 - 0.5e0 / 42.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_no,
        r.nb__log_priors[2]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -0.4054651081e0 WHEN 'sunny' THEN -1.0986122887e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 18.6666666667e0) / 2 - 0.5e0 / 18.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_yes
    FROM nb__looked_up AS r
), nb__compared AS NOT MATERIALIZED (  -- Find the best score
    SELECT *, [r.nb__score_no, r.nb__score_yes] AS nb__scores, greatest(r.nb__score_no, r.nb__score_yes) AS nb__top
    FROM nb__scored AS r
), nb__exponentiated AS NOT MATERIALIZED (  -- Leave log space; a row that no class can explain gets NULL
    SELECT *, exp(r.nb__score_no - r.nb__top + 2048 - 2048) AS nb__odds_no, exp(r.nb__score_yes - r.nb__top + 2048 - 2048) AS nb__odds_yes
    FROM nb__compared AS r
), nb__decided AS NOT MATERIALIZED (  -- Choose the class; a tie goes to the larger prior
    SELECT *,
        CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN [r.nb__odds_no, r.nb__odds_yes] END AS nb__unnormalised,
        CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN r.nb__odds_no
            + r.nb__odds_yes END AS nb__total,
        CASE WHEN NOT r.nb__top BETWEEN -1e150 AND 1e300 THEN NULL WHEN r.nb__odds_no = 1 THEN 1 WHEN r.nb__odds_yes = 1 THEN 2 END AS nb__likeliest
    FROM nb__exponentiated AS r
), nb__chosen AS NOT MATERIALIZED (  -- Or choose by the threshold or the costs
    SELECT *,
        CASE WHEN "threshold" IS NULL THEN CASE WHEN "costs" IS NULL THEN r.nb__likeliest WHEN r.nb__unnormalised IS NOT NULL THEN list_grade_up(list_transform(
            list_transform(range(1, CASE WHEN "costs" IS NULL THEN 1 ELSE 3 END), lambda nb__predicted: list_transform(range(1, 3), lambda nb__truth: coalesce(
                list_transform(map_values("costs"::MAP(VARCHAR, MAP(VARCHAR, DOUBLE))), lambda nb__listed: map_values(nb__listed)[list_position(list_transform(map_keys(nb__listed), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: costs names ''', nb__key, ''', which is not a class.')))), nb__predicted)])[list_position(list_transform(map_keys("costs"::MAP(VARCHAR, MAP(VARCHAR, DOUBLE))), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: costs names ''', nb__key, ''', which is not a class.')))), nb__truth)],
                (nb__truth <> nb__predicted)::DOUBLE))),
            lambda nb__costs: round(list_sum(list_transform(nb__costs, lambda nb__cost, nb__i: nb__cost * r.nb__unnormalised[nb__i])), 11)), 'ASC')[1] END
                WHEN "positive" IS NULL OR "costs" IS NOT NULL THEN error('nbsql: threshold needs positive, the class that it is for, and cannot go with costs.')
                WHEN "threshold" NOT BETWEEN 0 AND 1 THEN error('nbsql: threshold must be from 0 to 1.')
                WHEN r.nb__unnormalised[coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.')))] / r.nb__total >= "threshold" THEN coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.')))
                ELSE list_filter(list_grade_up(r.nb__unnormalised, 'DESC'), lambda nb__i: nb__i <> coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))))[1] END AS nb__choice
    FROM nb__decided AS r
)
SELECT
    COLUMNS(lambda nb__name: NOT starts_with(nb__name COLLATE C, 'nb__')),
    (['no', 'yes'])[CASE
        WHEN "min_probability" NOT BETWEEN 0 AND 1 THEN error('nbsql: min_probability must be from 0 to 1.')
        WHEN "min_margin" NOT BETWEEN 0 AND 1 THEN error('nbsql: min_margin must be from 0 to 1.')
        WHEN "min_probability" IS NOT NULL AND CASE WHEN "costs" IS NULL AND "threshold" IS NULL  THEN 1 ELSE r.nb__unnormalised[r.nb__choice] END / r.nb__total < "min_probability" THEN NULL
        WHEN "min_margin" IS NOT NULL AND CASE WHEN "costs" IS NULL AND "threshold" IS NULL  THEN 1 ELSE r.nb__unnormalised[r.nb__choice] END / r.nb__total - r.nb__unnormalised[list_filter(list_grade_up(r.nb__unnormalised, 'DESC'), lambda nb__i: nb__i <> r.nb__choice)[1]] / r.nb__total < "min_margin" THEN NULL
        ELSE r.nb__choice
    END] AS "prediction",
    CASE WHEN "positive" IS NULL THEN CASE WHEN "costs" IS NULL AND "threshold" IS NULL  THEN 1 ELSE r.nb__unnormalised[r.nb__choice] END / r.nb__total
        ELSE r.nb__unnormalised[coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.')))] / r.nb__total END AS "probability"
FROM nb__chosen AS r;

-- The same with every class's probability
CREATE MACRO "predict_proba"(nb__source, "positive" := NULL, "min_probability" := NULL, "min_margin" := NULL, "costs" := NULL, "priors" := NULL, "threshold" := NULL) AS TABLE
WITH nb__input AS NOT MATERIALIZED (
    SELECT COLUMNS(lambda nb__name: (CASE WHEN list_contains(['prediction', 'probability', 'probabilities'], lower(nb__name) COLLATE C) OR starts_with(lower(nb__name) COLLATE C, 'nb__')
        THEN 'nbsql: The source has a column named ' || nb__name || ', like an output. Leave it out first, with SELECT * EXCLUDE (...) in a CTE or view.'
        ELSE 'true' END)::BOOLEAN) FROM query_table(nb__source) WHERE current_setting('preserve_insertion_order')
    UNION ALL
    (FROM query_table(nb__source) WHERE NOT current_setting('preserve_insertion_order') ORDER BY row_number() OVER () ASC)
), nb__read AS NOT MATERIALIZED (  -- Read each column as training did
    SELECT *,
        r."outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite(try_cast(r."temp" AS DOUBLE)) THEN try_cast(r."temp" AS DOUBLE)
                    WHEN try_cast(r."temp" AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim(r."temp"::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''temp'' must hold a number, not ''', r."temp", '''.')) END AS nb__number_temp
    FROM nb__input AS r
), nb__found AS NOT MATERIALIZED (  -- Find each feature's value
    SELECT *,
        CASE WHEN list_position(['rain', 'sunny'], r.nb__level_outlook) > 0 THEN r.nb__level_outlook
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], r.nb__level_outlook) END AS nb__value_outlook
    FROM nb__read AS r
), nb__looked_up AS NOT MATERIALIZED (  -- Look up the log-probabilities
    SELECT *,
        CASE WHEN "priors" IS NULL THEN '[-0.6931471806, -0.6931471806]'::DOUBLE[]
            WHEN cardinality("priors"::MAP(VARCHAR, DOUBLE)) <> 2 OR list_min(map_values("priors"::MAP(VARCHAR, DOUBLE))) < 0 OR abs(list_sum(map_values("priors"::MAP(VARCHAR, DOUBLE))) - 1) > 1e-6 THEN error('nbsql: priors must give every class a probability, and sum to 1.')
            ELSE list_transform(list_select(map_values("priors"::MAP(VARCHAR, DOUBLE)), list_grade_up(list_transform(map_keys("priors"::MAP(VARCHAR, DOUBLE)), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: priors names ''', nb__key, ''', which is not a class.')))), 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE -1e+200 END) END AS nb__log_priors
    FROM nb__found AS r
), nb__scored AS NOT MATERIALIZED (  -- ln P(class) + the sum of ln P(value | class)
    SELECT *,
        r.nb__log_priors[1]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -1.0986122887e0 WHEN 'sunny' THEN -0.4054651081e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 42.6666666667e0) / 2 - 0.5e0 / 42.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_no,
        r.nb__log_priors[2]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -0.4054651081e0 WHEN 'sunny' THEN -1.0986122887e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 18.6666666667e0) / 2 - 0.5e0 / 18.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_yes
    FROM nb__looked_up AS r
), nb__compared AS NOT MATERIALIZED (  -- Find the best score
    SELECT *, [r.nb__score_no, r.nb__score_yes] AS nb__scores, greatest(r.nb__score_no, r.nb__score_yes) AS nb__top
    FROM nb__scored AS r
), nb__exponentiated AS NOT MATERIALIZED (  -- Leave log space; a row that no class can explain gets NULL
    SELECT *, exp(r.nb__score_no - r.nb__top + 2048 - 2048) AS nb__odds_no, exp(r.nb__score_yes - r.nb__top + 2048 - 2048) AS nb__odds_yes
    FROM nb__compared AS r
), nb__decided AS NOT MATERIALIZED (  -- Choose the class; a tie goes to the larger prior
    SELECT *,
        CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN [r.nb__odds_no, r.nb__odds_yes] END AS nb__unnormalised,
        CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN r.nb__odds_no
            + r.nb__odds_yes END AS nb__total,
        CASE WHEN NOT r.nb__top BETWEEN -1e150 AND 1e300 THEN NULL WHEN r.nb__odds_no = 1 THEN 1 WHEN r.nb__odds_yes = 1 THEN 2 END AS nb__likeliest
    FROM nb__exponentiated AS r
), nb__chosen AS NOT MATERIALIZED (  -- Or choose by the threshold or the costs
    SELECT *,
        CASE WHEN "threshold" IS NULL THEN CASE WHEN "costs" IS NULL THEN r.nb__likeliest WHEN r.nb__unnormalised IS NOT NULL THEN list_grade_up(list_transform(
            list_transform(range(1, CASE WHEN "costs" IS NULL THEN 1 ELSE 3 END), lambda nb__predicted: list_transform(range(1, 3), lambda nb__truth: coalesce(
                list_transform(map_values("costs"::MAP(VARCHAR, MAP(VARCHAR, DOUBLE))), lambda nb__listed: map_values(nb__listed)[list_position(list_transform(map_keys(nb__listed), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: costs names ''', nb__key, ''', which is not a class.')))), nb__predicted)])[list_position(list_transform(map_keys("costs"::MAP(VARCHAR, MAP(VARCHAR, DOUBLE))), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: costs names ''', nb__key, ''', which is not a class.')))), nb__truth)],
                (nb__truth <> nb__predicted)::DOUBLE))),
            lambda nb__costs: round(list_sum(list_transform(nb__costs, lambda nb__cost, nb__i: nb__cost * r.nb__unnormalised[nb__i])), 11)), 'ASC')[1] END
                WHEN "positive" IS NULL OR "costs" IS NOT NULL THEN error('nbsql: threshold needs positive, the class that it is for, and cannot go with costs.')
                WHEN "threshold" NOT BETWEEN 0 AND 1 THEN error('nbsql: threshold must be from 0 to 1.')
                WHEN r.nb__unnormalised[coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.')))] / r.nb__total >= "threshold" THEN coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.')))
                ELSE list_filter(list_grade_up(r.nb__unnormalised, 'DESC'), lambda nb__i: nb__i <> coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))))[1] END AS nb__choice
    FROM nb__decided AS r
)
SELECT
    COLUMNS(lambda nb__name: NOT starts_with(nb__name COLLATE C, 'nb__')),
    (['no', 'yes'])[CASE
        WHEN "min_probability" NOT BETWEEN 0 AND 1 THEN error('nbsql: min_probability must be from 0 to 1.')
        WHEN "min_margin" NOT BETWEEN 0 AND 1 THEN error('nbsql: min_margin must be from 0 to 1.')
        WHEN "min_probability" IS NOT NULL AND CASE WHEN "costs" IS NULL AND "threshold" IS NULL  THEN 1 ELSE r.nb__unnormalised[r.nb__choice] END / r.nb__total < "min_probability" THEN NULL
        WHEN "min_margin" IS NOT NULL AND CASE WHEN "costs" IS NULL AND "threshold" IS NULL  THEN 1 ELSE r.nb__unnormalised[r.nb__choice] END / r.nb__total - r.nb__unnormalised[list_filter(list_grade_up(r.nb__unnormalised, 'DESC'), lambda nb__i: nb__i <> r.nb__choice)[1]] / r.nb__total < "min_margin" THEN NULL
        ELSE r.nb__choice
    END] AS "prediction",
    CASE WHEN "positive" IS NULL THEN CASE WHEN "costs" IS NULL AND "threshold" IS NULL  THEN 1 ELSE r.nb__unnormalised[r.nb__choice] END / r.nb__total
        ELSE r.nb__unnormalised[coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.')))] / r.nb__total END AS "probability",
    MAP(list_select((['no', 'yes']), '[1,2]'::BIGINT[]),
        list_select(list_transform(r.nb__unnormalised, lambda nb__each: nb__each / r.nb__total), '[1,2]'::BIGINT[])) AS "probabilities"
FROM nb__chosen AS r;

-- The same with the scores
CREATE MACRO "predict_scores"(nb__source, "positive" := NULL, "priors" := NULL, "k" := NULL) AS TABLE
WITH nb__input AS NOT MATERIALIZED (
    SELECT COLUMNS(lambda nb__name: (CASE WHEN list_contains(['prediction', 'probability', 'top_classes', 'log_odds', 'log_joint'], lower(nb__name) COLLATE C) OR starts_with(lower(nb__name) COLLATE C, 'nb__')
        THEN 'nbsql: The source has a column named ' || nb__name || ', like an output. Leave it out first, with SELECT * EXCLUDE (...) in a CTE or view.'
        ELSE 'true' END)::BOOLEAN) FROM query_table(nb__source) WHERE current_setting('preserve_insertion_order')
    UNION ALL
    (FROM query_table(nb__source) WHERE NOT current_setting('preserve_insertion_order') ORDER BY row_number() OVER () ASC)
), nb__read AS NOT MATERIALIZED (  -- Read each column as training did
    SELECT *,
        r."outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite(try_cast(r."temp" AS DOUBLE)) THEN try_cast(r."temp" AS DOUBLE)
                    WHEN try_cast(r."temp" AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim(r."temp"::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''temp'' must hold a number, not ''', r."temp", '''.')) END AS nb__number_temp
    FROM nb__input AS r
), nb__found AS NOT MATERIALIZED (  -- Find each feature's value
    SELECT *,
        CASE WHEN list_position(['rain', 'sunny'], r.nb__level_outlook) > 0 THEN r.nb__level_outlook
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], r.nb__level_outlook) END AS nb__value_outlook
    FROM nb__read AS r
), nb__looked_up AS NOT MATERIALIZED (  -- Look up the log-probabilities
    SELECT *,
        CASE WHEN "priors" IS NULL THEN '[-0.6931471806, -0.6931471806]'::DOUBLE[]
            WHEN cardinality("priors"::MAP(VARCHAR, DOUBLE)) <> 2 OR list_min(map_values("priors"::MAP(VARCHAR, DOUBLE))) < 0 OR abs(list_sum(map_values("priors"::MAP(VARCHAR, DOUBLE))) - 1) > 1e-6 THEN error('nbsql: priors must give every class a probability, and sum to 1.')
            ELSE list_transform(list_select(map_values("priors"::MAP(VARCHAR, DOUBLE)), list_grade_up(list_transform(map_keys("priors"::MAP(VARCHAR, DOUBLE)), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: priors names ''', nb__key, ''', which is not a class.')))), 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE -1e+200 END) END AS nb__log_priors
    FROM nb__found AS r
), nb__scored AS NOT MATERIALIZED (  -- ln P(class) + the sum of ln P(value | class)
    SELECT *,
        r.nb__log_priors[1]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -1.0986122887e0 WHEN 'sunny' THEN -0.4054651081e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 42.6666666667e0) / 2 - 0.5e0 / 42.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_no,
        r.nb__log_priors[2]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -0.4054651081e0 WHEN 'sunny' THEN -1.0986122887e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 18.6666666667e0) / 2 - 0.5e0 / 18.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_yes
    FROM nb__looked_up AS r
), nb__compared AS NOT MATERIALIZED (  -- Find the best score
    SELECT *, [r.nb__score_no, r.nb__score_yes] AS nb__scores, greatest(r.nb__score_no, r.nb__score_yes) AS nb__top
    FROM nb__scored AS r
), nb__exponentiated AS NOT MATERIALIZED (  -- Leave log space; a row that no class can explain gets NULL
    SELECT *, exp(r.nb__score_no - r.nb__top + 2048 - 2048) AS nb__odds_no, exp(r.nb__score_yes - r.nb__top + 2048 - 2048) AS nb__odds_yes
    FROM nb__compared AS r
), nb__decided AS NOT MATERIALIZED (  -- Choose the class; a tie goes to the larger prior
    SELECT *,
        CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN [r.nb__odds_no, r.nb__odds_yes] END AS nb__unnormalised,
        CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN r.nb__odds_no
            + r.nb__odds_yes END AS nb__total,
        CASE WHEN NOT r.nb__top BETWEEN -1e150 AND 1e300 THEN NULL WHEN r.nb__odds_no = 1 THEN 1 WHEN r.nb__odds_yes = 1 THEN 2 END AS nb__choice
    FROM nb__exponentiated AS r
)
SELECT
    COLUMNS(lambda nb__name: NOT starts_with(nb__name COLLATE C, 'nb__')),
    (['no', 'yes'])[r.nb__choice] AS "prediction",
    CASE WHEN "positive" IS NULL THEN 1 / r.nb__total
        ELSE r.nb__unnormalised[coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.')))] / r.nb__total END AS "probability",
    list_transform(list_grade_up(r.nb__unnormalised, 'DESC')[:coalesce(k, 2)], lambda nb__i:
        {'class': (['no', 'yes'])[nb__i], 'probability': r.nb__unnormalised[nb__i] / r.nb__total}) AS "top_classes",
    CASE WHEN abs((r.nb__scores[CASE WHEN "positive" IS NULL THEN 2 ELSE coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))) END] - r.nb__scores[3 - CASE WHEN "positive" IS NULL THEN 2 ELSE coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))) END])) > 1e150 THEN sign((r.nb__scores[CASE WHEN "positive" IS NULL THEN 2 ELSE coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))) END] - r.nb__scores[3 - CASE WHEN "positive" IS NULL THEN 2 ELSE coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))) END])) * 'inf'::DOUBLE ELSE (r.nb__scores[CASE WHEN "positive" IS NULL THEN 2 ELSE coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))) END] - r.nb__scores[3 - CASE WHEN "positive" IS NULL THEN 2 ELSE coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))) END]) END AS "log_odds",
    MAP(list_select((['no', 'yes']), '[1,2]'::BIGINT[]),
        list_select(list_transform(r.nb__scores, lambda nb__score: CASE WHEN abs(nb__score) > 1e150 THEN sign(nb__score) * 'inf'::DOUBLE ELSE nb__score END), '[1,2]'::BIGINT[])) AS "log_joint"
FROM nb__decided AS r;

-- What each value adds to each score
CREATE MACRO "explain"(nb__source, "keep" := NULL, "detail" := NULL) AS TABLE
WITH nb__input AS NOT MATERIALIZED (
    SELECT *, row_number() OVER () AS nb__row FROM query_table(nb__source)
), nb__read AS NOT MATERIALIZED (  -- Read each column as training did
    SELECT *,
        r."outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite(try_cast(r."temp" AS DOUBLE)) THEN try_cast(r."temp" AS DOUBLE)
                    WHEN try_cast(r."temp" AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim(r."temp"::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''temp'' must hold a number, not ''', r."temp", '''.')) END AS nb__number_temp
    FROM nb__input AS r
), nb__found AS NOT MATERIALIZED (  -- Find each feature's value
    SELECT *, [r."outlook"::VARCHAR COLLATE C, r."temp"::VARCHAR COLLATE C]::VARCHAR[] AS nb__cells
    FROM nb__read AS r
), nb__rows AS MATERIALIZED (FROM nb__found),
nb__values AS MATERIALIZED (  -- Each row's values, and how much it has of each
    SELECT
        nb__row, unnest(['outlook']) COLLATE C AS feature, unnest('[1.0]'::DOUBLE[]) AS weight, unnest('[1]'::BIGINT[]) AS "column", false AS is_term,
        unnest([1e0]::DOUBLE[]) AS amount,
        unnest([
            (coalesce(
                list_position(['rain', 'sunny'], r.nb__level_outlook)::BIGINT,
                CASE WHEN r.nb__level_outlook IS NULL THEN 3 END,
                ('[1,2]'::BIGINT[])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), decode(unhex('efbc90efbc91efbc92efbc93efbc94efbc95efbc96efbc97efbc98efbc99efbd81efbd82efbd83efbd84efbd85efbd86efbd87efbd88efbd89efbd8aefbd8befbd8cefbd8defbd8eefbd8fefbd90efbd91efbd92efbd93efbd94efbd95efbd96efbd97efbd98efbd99efbd9ac2a0')), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)],
                4))::VARCHAR
        ]) COLLATE C AS value
    FROM nb__rows AS r
), nb__known AS (  -- Their log-probabilities, as a list over the classes that have one
    SELECT *
    FROM (
        SELECT
            nb__row, found.feature, weight, coalesce(listed."column", found."column") AS "column", found.value,
            CASE WHEN idf IS NULL THEN amount ELSE (1 + ln(amount)) * idf END AS amount, classes, log_ps, base
        FROM nb__values AS found
        LEFT JOIN (
            SELECT *, value AS key FROM (SELECT
                    feature COLLATE C AS feature, unnest(keys) COLLATE C AS value, unnest(log_ps) AS log_ps, unnest(idf::DOUBLE[]) AS idf, unnest(columns::BIGINT[]) AS "column",
                    NULL::VARCHAR AS spelling, 0e0 AS base, range(1, 3) AS classes
                FROM (VALUES
                    ('outlook', '[1,2]'::BIGINT[]::VARCHAR[], '[[-1.0986122887, -0.4054651081], [-0.4054651081, -1.0986122887]]'::DOUBLE[][], NULL, NULL)
                ) AS held(feature, keys, log_ps, idf, columns))
        ) AS listed ON listed.feature = found.feature AND listed.key IS NOT DISTINCT FROM found.value
        WHERE listed.feature IS NOT NULL OR NOT is_term
    )
),
nb__contributions AS (  -- weight(feature) * ln P(value | class), for each value and class
    SELECT 0 AS nb__row, '' COLLATE C AS feature, 0 AS "column", '' COLLATE C AS value, 0 AS class_index, 0e0 AS contribution WHERE false
    UNION ALL
    SELECT nb__row, feature, "column", value, class_index, coalesce(weight * amount * coalesce(log_ps[list_position(classes, class_index)], 0 + base), 0)
    FROM nb__known CROSS JOIN range(1, 3) AS classes(class_index)
    UNION ALL
    SELECT nb__row, feature, "column", NULL, class_index, weight * CASE WHEN x IS NULL THEN 0 ELSE -ln(2 * pi() * variance) / 2 - 0.5e0 / variance * (x - mean - mean_rest) * (x - mean - mean_rest) END
    FROM (SELECT nb__row, unnest(['temp']) COLLATE C AS feature, unnest('[1.0]'::DOUBLE[]) AS weight, unnest('[2]'::BIGINT[]) AS "column", unnest([r.nb__number_temp]) AS x FROM nb__rows AS r)
    CROSS JOIN range(1, 3) AS classes(class_index)
    JOIN (SELECT
            feature COLLATE C AS feature, generate_subscripts(means, 1) AS class_index,
            unnest(means) AS mean, unnest(mean_rests) AS mean_rest, unnest(variances) AS variance
        FROM (
            SELECT
                unnest(['temp']) AS feature,
                unnest('[[72.0, 72.0]]'::DOUBLE[][]) AS "means",
                unnest('[[0.0, 0.0]]'::DOUBLE[][]) AS "mean_rests",
                unnest('[[42.6666666667, 18.6666666667]]'::DOUBLE[][]) AS "variances",
        )) USING (feature, class_index)
), nb__lines AS (
    SELECT
        nb__row, class_index AS nb__index,
        CASE WHEN coalesce("detail", false) THEN list_position(['outlook', 'temp'], feature) ELSE "column" END AS nb__rank,
        CASE WHEN coalesce("detail", false) THEN feature ELSE (['outlook', 'temp'])["column"] END COLLATE C AS nb__feature,
        CASE
            WHEN list_contains('[]'::VARCHAR[], feature) THEN coalesce(value, '(absent words)')
            ELSE cells["column"]
        END COLLATE C AS nb__value,
        sum(contribution) AS nb__contribution
    FROM nb__contributions JOIN (SELECT nb__row, r.nb__cells AS cells FROM nb__rows AS r) USING (nb__row)
    GROUP BY ALL
)
SELECT
    kept.* EXCLUDE (nb__row, nb__any),
    CASE WHEN list_has_any(list_transform("keep"::VARCHAR[], lambda nb__kept: lower(nb__kept)), ['row', 'feature', 'value', 'class', 'contribution'])
        THEN error('nbsql: keep names a column like an output. Rename it in a CTE or view, with SELECT * EXCLUDE (...) or RENAME.')
        ELSE nb__row END AS "row",
    nb__feature AS "feature",
    nb__value AS "value",
    (['no', 'yes'])[nb__index] AS "class",
    CASE WHEN abs(nb__contribution) > 1e150 THEN sign(nb__contribution) * 'inf'::DOUBLE ELSE nb__contribution END AS "contribution"
FROM (
    FROM nb__lines
    UNION ALL
    SELECT nb__row, unnest(range(1, 3)), 0, '(prior)', NULL, unnest('[-0.6931471806, -0.6931471806]'::DOUBLE[]) FROM nb__rows
) JOIN (SELECT COLUMNS(list_concat("keep"::VARCHAR[], ['nb__row'])), 1 AS nb__any FROM nb__rows) AS kept USING (nb__row)
ORDER BY nb__row ASC, nb__index ASC, nb__rank ASC, nb__value ASC NULLS FIRST;

-- Metrics on labelled rows
CREATE MACRO "evaluate"(nb__source, "min_probability" := NULL, "min_margin" := NULL, "costs" := NULL, "priors" := NULL, "positive" := NULL, "threshold" := NULL) AS TABLE
WITH nb__read AS NOT MATERIALIZED (  -- Read each column as training did
    SELECT *,
        r."outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite(try_cast(r."temp" AS DOUBLE)) THEN try_cast(r."temp" AS DOUBLE)
                    WHEN try_cast(r."temp" AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim(r."temp"::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''temp'' must hold a number, not ''', r."temp", '''.')) END AS nb__number_temp,
        CASE
            WHEN typeof(r."play") = 'BOOLEAN' AND r."play" IS NOT NULL THEN coalesce(
                (['no', 'yes'])[list_position(try_cast(['no', 'yes'] AS BOOLEAN[]), try_cast(r."play" AS BOOLEAN))],
                r."play"::VARCHAR)
            WHEN typeof(r."play") IN ('DOUBLE', 'FLOAT') THEN nullif(regexp_replace(r."play"::VARCHAR, '\.0$', ''), 'nan')
            ELSE r."play"::VARCHAR
        END COLLATE C AS nb__actual,
        1 AS nb__counts_as
    FROM query_table(nb__source) AS r
), nb__found AS NOT MATERIALIZED (  -- Find each feature's value
    SELECT *,
        CASE WHEN list_position(['rain', 'sunny'], r.nb__level_outlook) > 0 THEN r.nb__level_outlook
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], r.nb__level_outlook) END AS nb__value_outlook
    FROM nb__read AS r
), nb__looked_up AS NOT MATERIALIZED (  -- Look up the log-probabilities
    SELECT *,
        CASE WHEN "priors" IS NULL THEN '[-0.6931471806, -0.6931471806]'::DOUBLE[]
            WHEN cardinality("priors"::MAP(VARCHAR, DOUBLE)) <> 2 OR list_min(map_values("priors"::MAP(VARCHAR, DOUBLE))) < 0 OR abs(list_sum(map_values("priors"::MAP(VARCHAR, DOUBLE))) - 1) > 1e-6 THEN error('nbsql: priors must give every class a probability, and sum to 1.')
            ELSE list_transform(list_select(map_values("priors"::MAP(VARCHAR, DOUBLE)), list_grade_up(list_transform(map_keys("priors"::MAP(VARCHAR, DOUBLE)), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: priors names ''', nb__key, ''', which is not a class.')))), 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE -1e+200 END) END AS nb__log_priors
    FROM nb__found AS r
), nb__scored AS NOT MATERIALIZED (  -- ln P(class) + the sum of ln P(value | class)
    SELECT *,
        r.nb__log_priors[1]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -1.0986122887e0 WHEN 'sunny' THEN -0.4054651081e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 42.6666666667e0) / 2 - 0.5e0 / 42.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_no,
        r.nb__log_priors[2]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -0.4054651081e0 WHEN 'sunny' THEN -1.0986122887e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 18.6666666667e0) / 2 - 0.5e0 / 18.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_yes
    FROM nb__looked_up AS r
), nb__compared AS NOT MATERIALIZED (  -- Find the best score
    SELECT *, [r.nb__score_no, r.nb__score_yes] AS nb__scores, greatest(r.nb__score_no, r.nb__score_yes) AS nb__top
    FROM nb__scored AS r
), nb__exponentiated AS NOT MATERIALIZED (  -- Leave log space; a row that no class can explain gets NULL
    SELECT *, exp(r.nb__score_no - r.nb__top + 2048 - 2048) AS nb__odds_no, exp(r.nb__score_yes - r.nb__top + 2048 - 2048) AS nb__odds_yes
    FROM nb__compared AS r
), nb__decided AS NOT MATERIALIZED (  -- Choose the class; a tie goes to the larger prior
    SELECT *,
        CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN [r.nb__odds_no, r.nb__odds_yes] END AS nb__unnormalised,
        CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN r.nb__odds_no
            + r.nb__odds_yes END AS nb__total,
        CASE WHEN NOT r.nb__top BETWEEN -1e150 AND 1e300 THEN NULL WHEN r.nb__odds_no = 1 THEN 1 WHEN r.nb__odds_yes = 1 THEN 2 END AS nb__likeliest
    FROM nb__exponentiated AS r
), nb__chosen AS NOT MATERIALIZED (  -- Or choose by the threshold or the costs
    SELECT *,
        CASE WHEN "threshold" IS NULL THEN CASE WHEN "costs" IS NULL THEN r.nb__likeliest WHEN r.nb__unnormalised IS NOT NULL THEN list_grade_up(list_transform(
            list_transform(range(1, CASE WHEN "costs" IS NULL THEN 1 ELSE 3 END), lambda nb__predicted: list_transform(range(1, 3), lambda nb__truth: coalesce(
                list_transform(map_values("costs"::MAP(VARCHAR, MAP(VARCHAR, DOUBLE))), lambda nb__listed: map_values(nb__listed)[list_position(list_transform(map_keys(nb__listed), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: costs names ''', nb__key, ''', which is not a class.')))), nb__predicted)])[list_position(list_transform(map_keys("costs"::MAP(VARCHAR, MAP(VARCHAR, DOUBLE))), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: costs names ''', nb__key, ''', which is not a class.')))), nb__truth)],
                (nb__truth <> nb__predicted)::DOUBLE))),
            lambda nb__costs: round(list_sum(list_transform(nb__costs, lambda nb__cost, nb__i: nb__cost * r.nb__unnormalised[nb__i])), 11)), 'ASC')[1] END
                WHEN "positive" IS NULL OR "costs" IS NOT NULL THEN error('nbsql: threshold needs positive, the class that it is for, and cannot go with costs.')
                WHEN "threshold" NOT BETWEEN 0 AND 1 THEN error('nbsql: threshold must be from 0 to 1.')
                WHEN r.nb__unnormalised[coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.')))] / r.nb__total >= "threshold" THEN coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.')))
                ELSE list_filter(list_grade_up(r.nb__unnormalised, 'DESC'), lambda nb__i: nb__i <> coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))))[1] END AS nb__choice
    FROM nb__decided AS r
),
nb__judged AS MATERIALIZED (  -- Each labelled row beside its prediction
    SELECT
        nb__actual AS actual,
        nb__counts_as AS weight,
        list_position((['no', 'yes']), nb__actual) AS truth,
        nb__choice AS choice,
        CASE
        WHEN "min_probability" NOT BETWEEN 0 AND 1 THEN error('nbsql: min_probability must be from 0 to 1.')
        WHEN "min_margin" NOT BETWEEN 0 AND 1 THEN error('nbsql: min_margin must be from 0 to 1.')
        WHEN "min_probability" IS NOT NULL AND CASE WHEN "costs" IS NULL AND "threshold" IS NULL  THEN 1 ELSE r.nb__unnormalised[r.nb__choice] END / r.nb__total < "min_probability" THEN NULL
        WHEN "min_margin" IS NOT NULL AND CASE WHEN "costs" IS NULL AND "threshold" IS NULL  THEN 1 ELSE r.nb__unnormalised[r.nb__choice] END / r.nb__total - r.nb__unnormalised[list_filter(list_grade_up(r.nb__unnormalised, 'DESC'), lambda nb__i: nb__i <> r.nb__choice)[1]] / r.nb__total < "min_margin" THEN NULL
        ELSE r.nb__choice
    END AS decided,
        CASE WHEN "costs" IS NULL AND "threshold" IS NULL  THEN 1 ELSE r.nb__unnormalised[r.nb__choice] END / r.nb__total AS confidence,
        coalesce(list_transform(r.nb__unnormalised, lambda nb__each: nb__each / r.nb__total), [0::DOUBLE]) AS probabilities
    FROM nb__chosen AS r
    WHERE nb__actual IS NOT NULL AND nb__counts_as > 0
),
nb__groups AS MATERIALIZED (
    SELECT
        actual, truth, (['no', 'yes'])[decided]::VARCHAR COLLATE C AS predicted,
        least(floor(confidence * 10), 9) AS bin,
        sum(weight)::DOUBLE AS n,
        -- The clip is scikit-learn's: the gap between 1 and the next double.
        sum(weight * -ln(greatest(probabilities[truth], 2.2204460493e-16))) AS log_loss,
        sum(weight * (list_dot_product(probabilities, probabilities) - 2 * coalesce(probabilities[truth], 0) + 1)) AS brier,
        sum(weight * coalesce(confidence, 0)) AS confidence,
        sum(CASE WHEN choice = truth THEN weight ELSE 0 END)::DOUBLE AS hits
    FROM nb__judged
    GROUP BY actual, truth, decided, bin
),
nb__confusion AS (SELECT actual, predicted, sum(n) AS n FROM nb__groups GROUP BY ALL),
nb__per_class AS (
    SELECT
        class, sum(actual) AS n,
        coalesce(sum(hit) / nullif(sum(predicted), 0), 0) AS precision,
        coalesce(sum(hit) / nullif(sum(actual), 0), 0) AS recall,
        2 * sum(hit) / (sum(actual) + sum(predicted)) AS f1
    FROM (
        SELECT actual AS class, n AS actual, 0 AS predicted, CASE WHEN c.actual = c.predicted THEN n ELSE 0 END AS hit FROM nb__confusion AS c
        UNION ALL
        SELECT c.predicted, 0, n, 0 FROM nb__confusion AS c WHERE c.predicted IS NOT NULL
    )
    GROUP BY class
),
nb__calibration AS (
    SELECT bin, sum(n) AS n, sum(confidence) AS confidence, sum(hits) AS hits FROM nb__groups GROUP BY bin
),
nb__overall AS (
    SELECT
        sum(n) AS total,
        coalesce(sum(n) FILTER (actual = predicted), 0) AS correct,
        coalesce(sum(n) FILTER (predicted IS NOT NULL), 0) AS decided,
        coalesce(sum(n) FILTER (truth = 1), 0) AS majority,
        sum(log_loss) AS log_loss,
        sum(brier) AS brier
    FROM nb__groups
)
SELECT
    coalesce(total, 0) AS rows,
    correct / total AS accuracy,
    majority / total AS baseline,
    (SELECT avg(recall) FROM nb__per_class WHERE n > 0) AS balanced_accuracy,
    (SELECT avg(f1) FROM nb__per_class) AS macro_f1,
    log_loss / total AS log_loss,
    brier / total / 2 AS brier_score,
(WITH ranked AS (
            SELECT
                class_index, coalesce(probabilities[class_index], 0) AS p,
                sum(CASE WHEN class_index = truth THEN weight ELSE 0 END)::DOUBLE AS positives,
                sum(weight)::DOUBLE - positives AS negatives
            FROM (
                SELECT *, unnest([2]) AS class_index
                FROM nb__judged
            )
            GROUP BY class_index, p
        ),
        areas AS (
            SELECT sum(positives * (at_or_below - negatives / 2)) / nullif(sum(positives) * sum(negatives), 0) AS area
            FROM (SELECT *, sum(negatives) OVER (PARTITION BY class_index ORDER BY p ASC ROWS UNBOUNDED PRECEDING) AS at_or_below FROM ranked)
            GROUP BY class_index
        )
        SELECT avg(area) FROM areas) AS roc_auc,
    (SELECT sum(abs(hits - confidence)) FROM nb__calibration) / total AS calibration_error,
    decided / total AS coverage,
    correct / nullif(decided, 0) AS decided_accuracy,
    (SELECT list({'class': class, 'rows': n, 'precision': precision, 'recall': recall, 'f1': f1} ORDER BY class ASC) FROM nb__per_class) AS per_class,
    (SELECT list({'actual': actual, 'predicted': predicted, 'rows': n} ORDER BY actual ASC, predicted ASC NULLS LAST) FROM nb__confusion) AS confusion,
    (SELECT list({'rows': n, 'probability': confidence / n, 'accuracy': hits / n} ORDER BY bin ASC NULLS LAST) FROM nb__calibration) AS calibration
FROM nb__overall;

-- One row's class
CREATE MACRO "classify"("nb__record", "min_probability" := NULL, "min_margin" := NULL, "costs" := NULL, "priors" := NULL, "positive" := NULL, "threshold" := NULL) AS
list_transform(list_transform(list_transform(list_transform(list_transform(list_transform(list_transform(list_transform(
    [struct_pack(
        nb__level_outlook := "nb__record"['outlook']::VARCHAR COLLATE C,
        nb__number_temp := CASE WHEN isfinite(try_cast("nb__record"['temp'] AS DOUBLE)) THEN try_cast("nb__record"['temp'] AS DOUBLE)
                    WHEN try_cast("nb__record"['temp'] AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim("nb__record"['temp']::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''temp'' must hold a number, not ''', "nb__record"['temp'], '''.')) END
    )],
    lambda r: struct_pack(
        nb__number_temp := r.nb__number_temp,
        nb__value_outlook := CASE WHEN list_position(['rain', 'sunny'], r.nb__level_outlook) > 0 THEN r.nb__level_outlook
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], r.nb__level_outlook) END
    )),
    lambda r: struct_pack(
        nb__number_temp := r.nb__number_temp,
        nb__value_outlook := r.nb__value_outlook,
        nb__log_priors := CASE WHEN "priors" IS NULL THEN '[-0.6931471806, -0.6931471806]'::DOUBLE[]
            WHEN cardinality("priors"::MAP(VARCHAR, DOUBLE)) <> 2 OR list_min(map_values("priors"::MAP(VARCHAR, DOUBLE))) < 0 OR abs(list_sum(map_values("priors"::MAP(VARCHAR, DOUBLE))) - 1) > 1e-6 THEN error('nbsql: priors must give every class a probability, and sum to 1.')
            ELSE list_transform(list_select(map_values("priors"::MAP(VARCHAR, DOUBLE)), list_grade_up(list_transform(map_keys("priors"::MAP(VARCHAR, DOUBLE)), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: priors names ''', nb__key, ''', which is not a class.')))), 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE -1e+200 END) END
    )),
    lambda r: struct_pack(
        nb__score_no := r.nb__log_priors[1]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -1.0986122887e0 WHEN 'sunny' THEN -0.4054651081e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 42.6666666667e0) / 2 - 0.5e0 / 42.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END,
        nb__score_yes := r.nb__log_priors[2]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -0.4054651081e0 WHEN 'sunny' THEN -1.0986122887e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 18.6666666667e0) / 2 - 0.5e0 / 18.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END
    )),
    lambda r: struct_pack(
        nb__score_no := r.nb__score_no,
        nb__score_yes := r.nb__score_yes,
        nb__top := greatest(r.nb__score_no, r.nb__score_yes)
    )),
    lambda r: struct_pack(
        nb__top := r.nb__top,
        nb__odds_no := exp(r.nb__score_no - r.nb__top + 2048 - 2048),
        nb__odds_yes := exp(r.nb__score_yes - r.nb__top + 2048 - 2048)
    )),
    lambda r: struct_pack(
        nb__unnormalised := CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN [r.nb__odds_no, r.nb__odds_yes] END,
        nb__total := CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN r.nb__odds_no
            + r.nb__odds_yes END,
        nb__likeliest := CASE WHEN NOT r.nb__top BETWEEN -1e150 AND 1e300 THEN NULL WHEN r.nb__odds_no = 1 THEN 1 WHEN r.nb__odds_yes = 1 THEN 2 END
    )),
    lambda r: struct_pack(
        nb__unnormalised := r.nb__unnormalised,
        nb__total := r.nb__total,
        nb__choice := CASE WHEN "threshold" IS NULL THEN CASE WHEN "costs" IS NULL THEN r.nb__likeliest WHEN r.nb__unnormalised IS NOT NULL THEN list_grade_up(list_transform(
            list_transform(range(1, CASE WHEN "costs" IS NULL THEN 1 ELSE 3 END), lambda nb__predicted: list_transform(range(1, 3), lambda nb__truth: coalesce(
                list_transform(map_values("costs"::MAP(VARCHAR, MAP(VARCHAR, DOUBLE))), lambda nb__listed: map_values(nb__listed)[list_position(list_transform(map_keys(nb__listed), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: costs names ''', nb__key, ''', which is not a class.')))), nb__predicted)])[list_position(list_transform(map_keys("costs"::MAP(VARCHAR, MAP(VARCHAR, DOUBLE))), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: costs names ''', nb__key, ''', which is not a class.')))), nb__truth)],
                (nb__truth <> nb__predicted)::DOUBLE))),
            lambda nb__costs: round(list_sum(list_transform(nb__costs, lambda nb__cost, nb__i: nb__cost * r.nb__unnormalised[nb__i])), 11)), 'ASC')[1] END
                WHEN "positive" IS NULL OR "costs" IS NOT NULL THEN error('nbsql: threshold needs positive, the class that it is for, and cannot go with costs.')
                WHEN "threshold" NOT BETWEEN 0 AND 1 THEN error('nbsql: threshold must be from 0 to 1.')
                WHEN r.nb__unnormalised[coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.')))] / r.nb__total >= "threshold" THEN coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.')))
                ELSE list_filter(list_grade_up(r.nb__unnormalised, 'DESC'), lambda nb__i: nb__i <> coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))))[1] END
    )),
    lambda r: (['no', 'yes'])[CASE
            WHEN "min_probability" NOT BETWEEN 0 AND 1 THEN error('nbsql: min_probability must be from 0 to 1.')
            WHEN "min_margin" NOT BETWEEN 0 AND 1 THEN error('nbsql: min_margin must be from 0 to 1.')
            WHEN "min_probability" IS NOT NULL AND CASE WHEN "costs" IS NULL AND "threshold" IS NULL  THEN 1 ELSE r.nb__unnormalised[r.nb__choice] END / r.nb__total < "min_probability" THEN NULL
            WHEN "min_margin" IS NOT NULL AND CASE WHEN "costs" IS NULL AND "threshold" IS NULL  THEN 1 ELSE r.nb__unnormalised[r.nb__choice] END / r.nb__total - r.nb__unnormalised[list_filter(list_grade_up(r.nb__unnormalised, 'DESC'), lambda nb__i: nb__i <> r.nb__choice)[1]] / r.nb__total < "min_margin" THEN NULL
            ELSE r.nb__choice
        END])[1];

-- One row's probability of a class
CREATE MACRO "probability"("nb__record", "nb__label", "priors" := NULL) AS
list_transform(list_transform(list_transform(list_transform(list_transform(list_transform(list_transform(
    [struct_pack(
        nb__level_outlook := "nb__record"['outlook']::VARCHAR COLLATE C,
        nb__number_temp := CASE WHEN isfinite(try_cast("nb__record"['temp'] AS DOUBLE)) THEN try_cast("nb__record"['temp'] AS DOUBLE)
                    WHEN try_cast("nb__record"['temp'] AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim("nb__record"['temp']::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''temp'' must hold a number, not ''', "nb__record"['temp'], '''.')) END,
        nb__positive := "nb__label"
    )],
    lambda r: struct_pack(
        nb__number_temp := r.nb__number_temp,
        nb__positive := r.nb__positive,
        nb__value_outlook := CASE WHEN list_position(['rain', 'sunny'], r.nb__level_outlook) > 0 THEN r.nb__level_outlook
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], r.nb__level_outlook) END
    )),
    lambda r: struct_pack(
        nb__number_temp := r.nb__number_temp,
        nb__positive := r.nb__positive,
        nb__value_outlook := r.nb__value_outlook,
        nb__log_priors := CASE WHEN "priors" IS NULL THEN '[-0.6931471806, -0.6931471806]'::DOUBLE[]
            WHEN cardinality("priors"::MAP(VARCHAR, DOUBLE)) <> 2 OR list_min(map_values("priors"::MAP(VARCHAR, DOUBLE))) < 0 OR abs(list_sum(map_values("priors"::MAP(VARCHAR, DOUBLE))) - 1) > 1e-6 THEN error('nbsql: priors must give every class a probability, and sum to 1.')
            ELSE list_transform(list_select(map_values("priors"::MAP(VARCHAR, DOUBLE)), list_grade_up(list_transform(map_keys("priors"::MAP(VARCHAR, DOUBLE)), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: priors names ''', nb__key, ''', which is not a class.')))), 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE -1e+200 END) END
    )),
    lambda r: struct_pack(
        nb__positive := r.nb__positive,
        nb__score_no := r.nb__log_priors[1]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -1.0986122887e0 WHEN 'sunny' THEN -0.4054651081e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 42.6666666667e0) / 2 - 0.5e0 / 42.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END,
        nb__score_yes := r.nb__log_priors[2]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -0.4054651081e0 WHEN 'sunny' THEN -1.0986122887e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 18.6666666667e0) / 2 - 0.5e0 / 18.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END
    )),
    lambda r: struct_pack(
        nb__positive := r.nb__positive,
        nb__score_no := r.nb__score_no,
        nb__score_yes := r.nb__score_yes,
        nb__top := greatest(r.nb__score_no, r.nb__score_yes)
    )),
    lambda r: struct_pack(
        nb__positive := r.nb__positive,
        nb__top := r.nb__top,
        nb__odds_no := exp(r.nb__score_no - r.nb__top + 2048 - 2048),
        nb__odds_yes := exp(r.nb__score_yes - r.nb__top + 2048 - 2048)
    )),
    lambda r: struct_pack(
        nb__positive := r.nb__positive,
        nb__unnormalised := CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN [r.nb__odds_no, r.nb__odds_yes] END,
        nb__total := CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN r.nb__odds_no
            + r.nb__odds_yes END
    )),
    lambda r: CASE WHEN r.nb__positive IS NULL THEN 1 / r.nb__total
            ELSE r.nb__unnormalised[coalesce(list_position((['no', 'yes']), try_cast(r.nb__positive AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', r.nb__positive, ''', which is not a class.')))] / r.nb__total END)[1];

SET search_path = getvariable('nb__search_path');
RESET VARIABLE nb__search_path;
COMMIT;
