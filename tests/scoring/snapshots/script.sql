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
    unnest(['...'])::TIMESTAMP AS at_utc,
    unnest('[NULL]'::DOUBLE[]) AS checksum,
    unnest('[false]'::BOOLEAN[]) AS undone);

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
), nb__given AS NOT MATERIALIZED (  -- Take the priors that the caller gave
    SELECT *,
        CASE WHEN "priors" IS NULL THEN '[-0.6931471806, -0.6931471806]'::DOUBLE[]
            WHEN cardinality("priors"::MAP(VARCHAR, DOUBLE)) <> 2 OR list_min(map_values("priors"::MAP(VARCHAR, DOUBLE))) < 0 OR abs(list_sum(map_values("priors"::MAP(VARCHAR, DOUBLE))) - 1) > 1e-6 THEN error('nbsql: priors must give every class a probability, and sum to 1.')
            ELSE list_transform(list_select(map_values("priors"::MAP(VARCHAR, DOUBLE)), list_grade_up(list_transform(map_keys("priors"::MAP(VARCHAR, DOUBLE)), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: priors names ''', nb__key, ''', which is not a class.')))), 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE -1e+200 END) END AS nb__log_priors
    FROM nb__input AS r
), nb__read AS NOT MATERIALIZED (  -- Read each column as training did
    SELECT *,
        r."outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite(try_cast(r."temp" AS DOUBLE)) THEN try_cast(r."temp" AS DOUBLE)
                    WHEN try_cast(r."temp" AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim(r."temp"::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''', 'temp', ''' must hold a number, not ''', r."temp", '''.')) END AS nb__number_temp
    FROM nb__given AS r
), nb__found AS NOT MATERIALIZED (  -- Find each feature's value
    SELECT *,
        CASE WHEN list_position(['rain', 'sunny'], r.nb__level_outlook) > 0 THEN r.nb__level_outlook
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], r.nb__level_outlook) END AS nb__value_outlook
    FROM nb__read AS r
), nb__scored AS NOT MATERIALIZED (  -- ln P(class) + the sum of ln P(value | class)
    SELECT *,
        r.nb__log_priors[1]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -1.0986122887e0 WHEN 'sunny' THEN -0.4054651081e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 42.6666666667e0) / 2 - 0.5e0 / 42.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_no,
        r.nb__log_priors[2]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -0.4054651081e0 WHEN 'sunny' THEN -1.0986122887e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 18.6666666667e0) / 2 - 0.5e0 / 18.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_yes
    FROM nb__found AS r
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
), nb__given AS NOT MATERIALIZED (  -- Take the priors that the caller gave
    SELECT *,
        CASE WHEN "priors" IS NULL THEN '[-0.6931471806, -0.6931471806]'::DOUBLE[]
            WHEN cardinality("priors"::MAP(VARCHAR, DOUBLE)) <> 2 OR list_min(map_values("priors"::MAP(VARCHAR, DOUBLE))) < 0 OR abs(list_sum(map_values("priors"::MAP(VARCHAR, DOUBLE))) - 1) > 1e-6 THEN error('nbsql: priors must give every class a probability, and sum to 1.')
            ELSE list_transform(list_select(map_values("priors"::MAP(VARCHAR, DOUBLE)), list_grade_up(list_transform(map_keys("priors"::MAP(VARCHAR, DOUBLE)), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: priors names ''', nb__key, ''', which is not a class.')))), 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE -1e+200 END) END AS nb__log_priors
    FROM nb__input AS r
), nb__scored AS NOT MATERIALIZED (FROM query(concat(CASE WHEN nb__source ISNULL THEN ' ' END, $sql$
WITH nb__read AS NOT MATERIALIZED (  -- Read each column as training did
    SELECT *,
        r."outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite(try_cast(r."temp" AS DOUBLE)) THEN try_cast(r."temp" AS DOUBLE)
                    WHEN try_cast(r."temp" AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim(r."temp"::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''', 'temp', ''' must hold a number, not ''', r."temp", '''.')) END AS nb__number_temp
    FROM nb__given AS r
), nb__found AS NOT MATERIALIZED (  -- Find each feature's value
    SELECT *,
        CASE WHEN list_position(['rain', 'sunny'], r.nb__level_outlook) > 0 THEN r.nb__level_outlook
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], r.nb__level_outlook) END AS nb__value_outlook
    FROM nb__read AS r
), nb__scored AS NOT MATERIALIZED (  -- ln P(class) + the sum of ln P(value | class)
    SELECT *,
        r.nb__log_priors[1]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -1.0986122887e0 WHEN 'sunny' THEN -0.4054651081e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 42.6666666667e0) / 2 - 0.5e0 / 42.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_no,
        r.nb__log_priors[2]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -0.4054651081e0 WHEN 'sunny' THEN -1.0986122887e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 18.6666666667e0) / 2 - 0.5e0 / 18.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_yes
    FROM nb__found AS r
)
FROM nb__scored
$sql$))), nb__compared AS NOT MATERIALIZED (  -- Find the best score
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
), nb__given AS NOT MATERIALIZED (  -- Take the priors that the caller gave
    SELECT *,
        CASE WHEN "priors" IS NULL THEN '[-0.6931471806, -0.6931471806]'::DOUBLE[]
            WHEN cardinality("priors"::MAP(VARCHAR, DOUBLE)) <> 2 OR list_min(map_values("priors"::MAP(VARCHAR, DOUBLE))) < 0 OR abs(list_sum(map_values("priors"::MAP(VARCHAR, DOUBLE))) - 1) > 1e-6 THEN error('nbsql: priors must give every class a probability, and sum to 1.')
            ELSE list_transform(list_select(map_values("priors"::MAP(VARCHAR, DOUBLE)), list_grade_up(list_transform(map_keys("priors"::MAP(VARCHAR, DOUBLE)), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: priors names ''', nb__key, ''', which is not a class.')))), 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE -1e+200 END) END AS nb__log_priors
    FROM nb__input AS r
), nb__scored AS NOT MATERIALIZED (FROM query(concat(CASE WHEN nb__source ISNULL THEN ' ' END, $sql$
WITH nb__read AS NOT MATERIALIZED (  -- Read each column as training did
    SELECT *,
        r."outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite(try_cast(r."temp" AS DOUBLE)) THEN try_cast(r."temp" AS DOUBLE)
                    WHEN try_cast(r."temp" AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim(r."temp"::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''', 'temp', ''' must hold a number, not ''', r."temp", '''.')) END AS nb__number_temp
    FROM nb__given AS r
), nb__found AS NOT MATERIALIZED (  -- Find each feature's value
    SELECT *,
        CASE WHEN list_position(['rain', 'sunny'], r.nb__level_outlook) > 0 THEN r.nb__level_outlook
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], r.nb__level_outlook) END AS nb__value_outlook
    FROM nb__read AS r
), nb__scored AS NOT MATERIALIZED (  -- ln P(class) + the sum of ln P(value | class)
    SELECT *,
        r.nb__log_priors[1]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -1.0986122887e0 WHEN 'sunny' THEN -0.4054651081e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 42.6666666667e0) / 2 - 0.5e0 / 42.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_no,
        r.nb__log_priors[2]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -0.4054651081e0 WHEN 'sunny' THEN -1.0986122887e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 18.6666666667e0) / 2 - 0.5e0 / 18.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_yes
    FROM nb__found AS r
)
FROM nb__scored
$sql$))), nb__compared AS NOT MATERIALIZED (  -- Find the best score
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
CREATE MACRO "explain"(nb__source, "keep" := NULL, "detail" := NULL, "reasons" := NULL, "against" := NULL, "positive" := NULL) AS TABLE
WITH nb__input AS NOT MATERIALIZED (
    SELECT *, row_number() OVER () AS nb__row FROM query_table(nb__source)
), nb__found AS NOT MATERIALIZED (FROM query(concat(CASE WHEN nb__source ISNULL THEN ' ' END, $sql$
WITH nb__read AS NOT MATERIALIZED (  -- Read each column as training did
    SELECT *,
        r."outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite(try_cast(r."temp" AS DOUBLE)) THEN try_cast(r."temp" AS DOUBLE)
                    WHEN try_cast(r."temp" AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim(r."temp"::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''', 'temp', ''' must hold a number, not ''', r."temp", '''.')) END AS nb__number_temp
    FROM nb__input AS r
), nb__found AS NOT MATERIALIZED (  -- Find each feature's value
    SELECT *, [r."outlook"::VARCHAR COLLATE C, r."temp"::VARCHAR COLLATE C]::VARCHAR[] AS nb__cells
    FROM nb__read AS r
)
FROM nb__found
$sql$))), nb__rows AS MATERIALIZED (FROM nb__found),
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
), nb__terms AS (
    FROM nb__lines
    UNION ALL
    SELECT nb__row, unnest(range(1, 3)), 0, '(prior)', NULL, unnest('[-0.6931471806, -0.6931471806]'::DOUBLE[]) FROM nb__rows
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
    FROM nb__terms WHERE NOT ("reasons" IS NOT NULL OR "against" IS NOT NULL OR "positive" IS NOT NULL)
    UNION ALL
    SELECT
        nb__row, first,
        row_number() OVER (PARTITION BY nb__row ORDER BY round(evidence, 9) DESC, nb__feature DESC, nb__value DESC NULLS LAST) AS place,
        nb__feature, nb__value, evidence
    FROM (
        SELECT nb__row, first, nb__feature, nb__value, sum(CASE WHEN nb__index = first THEN nb__contribution ELSE -nb__contribution END) AS evidence
        FROM nb__terms JOIN (
            SELECT *, CASE WHEN "positive" IS NULL THEN ranked[1] ELSE coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))) END AS first
            FROM (
                SELECT nb__row, list(nb__index ORDER BY round(score, 11) DESC, nb__index ASC) AS ranked
                FROM (SELECT nb__row, nb__index, sum(nb__contribution) AS score FROM nb__terms GROUP BY ALL)
                GROUP BY nb__row
                HAVING max(score) > -1e150
            )
        ) USING (nb__row)
        WHERE ("reasons" IS NOT NULL OR "against" IS NOT NULL OR "positive" IS NOT NULL) AND nb__rank > 0 AND nb__index IN (first, ranked[CASE WHEN ranked[1] = first THEN 2 ELSE 1 END])
        GROUP BY ALL
    )
    QUALIFY CASE
        WHEN coalesce(least("reasons", "against"), 0) < 1 THEN error('nbsql: reasons or against must be a number of at least 1.')
        WHEN evidence > 0 THEN place <= "reasons"
        WHEN evidence < 0 THEN count(*) OVER (PARTITION BY nb__row) - place < "against" END
)
LEFT JOIN (SELECT COLUMNS(list_concat("keep"::VARCHAR[], ['nb__row'])), 1 AS nb__any FROM nb__rows) AS kept USING (nb__row)
ORDER BY nb__row ASC, nb__index ASC, nb__rank ASC, nb__value ASC NULLS FIRST;

-- Metrics on labelled rows
CREATE MACRO "evaluate"(nb__source, "min_probability" := NULL, "min_margin" := NULL, "costs" := NULL, "priors" := NULL, "positive" := NULL, "threshold" := NULL, "curve" := NULL) AS TABLE
WITH nb__given AS NOT MATERIALIZED (  -- Take the priors that the caller gave
    SELECT *,
        CASE WHEN "priors" IS NULL THEN '[-0.6931471806, -0.6931471806]'::DOUBLE[]
            WHEN cardinality("priors"::MAP(VARCHAR, DOUBLE)) <> 2 OR list_min(map_values("priors"::MAP(VARCHAR, DOUBLE))) < 0 OR abs(list_sum(map_values("priors"::MAP(VARCHAR, DOUBLE))) - 1) > 1e-6 THEN error('nbsql: priors must give every class a probability, and sum to 1.')
            ELSE list_transform(list_select(map_values("priors"::MAP(VARCHAR, DOUBLE)), list_grade_up(list_transform(map_keys("priors"::MAP(VARCHAR, DOUBLE)), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: priors names ''', nb__key, ''', which is not a class.')))), 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE -1e+200 END) END AS nb__log_priors
    FROM query_table(nb__source) AS r
), nb__scored AS NOT MATERIALIZED (FROM query(concat(CASE WHEN nb__source ISNULL THEN ' ' END, $sql$
WITH nb__read AS NOT MATERIALIZED (  -- Read each column as training did
    SELECT *,
        r."outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite(try_cast(r."temp" AS DOUBLE)) THEN try_cast(r."temp" AS DOUBLE)
                    WHEN try_cast(r."temp" AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim(r."temp"::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''', 'temp', ''' must hold a number, not ''', r."temp", '''.')) END AS nb__number_temp,
        CASE
            WHEN typeof(r."play") = 'BOOLEAN' AND r."play" IS NOT NULL THEN coalesce(
                (['no', 'yes'])[list_position(try_cast(['no', 'yes'] AS BOOLEAN[]), try_cast(r."play" AS BOOLEAN))],
                r."play"::VARCHAR)
            WHEN typeof(r."play") IN ('DOUBLE', 'FLOAT') THEN nullif(regexp_replace(r."play"::VARCHAR, '\.0$', ''), 'nan')
            ELSE r."play"::VARCHAR
        END COLLATE C AS nb__actual,
        1 AS nb__counts_as
    FROM nb__given AS r
), nb__found AS NOT MATERIALIZED (  -- Find each feature's value
    SELECT *,
        CASE WHEN list_position(['rain', 'sunny'], r.nb__level_outlook) > 0 THEN r.nb__level_outlook
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(r.nb__level_outlook))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], r.nb__level_outlook) END AS nb__value_outlook
    FROM nb__read AS r
), nb__scored AS NOT MATERIALIZED (  -- ln P(class) + the sum of ln P(value | class)
    SELECT *,
        r.nb__log_priors[1]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -1.0986122887e0 WHEN 'sunny' THEN -0.4054651081e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 42.6666666667e0) / 2 - 0.5e0 / 42.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_no,
        r.nb__log_priors[2]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -0.4054651081e0 WHEN 'sunny' THEN -1.0986122887e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 18.6666666667e0) / 2 - 0.5e0 / 18.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END AS nb__score_yes
    FROM nb__found AS r
)
FROM nb__scored
$sql$))), nb__compared AS NOT MATERIALIZED (  -- Find the best score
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
nb__judged AS MATERIALIZED (  -- Each row's label beside its prediction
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
        list_transform(r.nb__unnormalised, lambda nb__each: nb__each / r.nb__total) AS probabilities
    FROM nb__chosen AS r
    WHERE nb__actual IS NOT NULL AND nb__counts_as > 0
),
nb__metrics AS (WITH nb__groups AS MATERIALIZED (
        SELECT
            actual, truth, (['no', 'yes'])[decided]::VARCHAR COLLATE C AS predicted,
            least(floor(confidence * 10), 9) AS bin,
            sum(weight)::DOUBLE AS n,
            sum(weight * -ln(greatest(probabilities[truth], 2.2204460493e-16))) AS log_loss,
            sum(weight * (coalesce(list_dot_product(probabilities, probabilities), 0) - 2 * coalesce(probabilities[truth], 0) + 1)) AS brier,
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
            sum(n) AS total, count(DISTINCT actual) AS labels,
            coalesce(sum(n) FILTER (actual = predicted), 0) AS correct,
            coalesce(sum(n) FILTER (predicted IS NOT NULL), 0) AS decided,
            coalesce(sum(n) FILTER (truth = 1), 0) AS majority,
            sum(log_loss) AS log_loss,
            sum(brier) AS brier
        FROM nb__groups
    ),
    nb__members AS (
        SELECT
            class_index, p, weight, count(*) OVER so_far AS flagged,
    rank() OVER so_far - 1 AS above
        FROM (
            SELECT class_index, coalesce(probabilities[class_index], 0) AS p, class_index = truth AS is_member, weight
            FROM nb__judged, (
                SELECT unnest(CASE WHEN 2 = 2 THEN list_distinct([2, CASE WHEN "positive" IS NULL THEN 2 ELSE coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))) END]) ELSE range(1, 2 + 1) END)::SMALLINT AS class_index
            )
        )
        WINDOW so_far AS (PARTITION BY class_index ORDER BY p DESC)
        QUALIFY is_member
    ),
    nb__areas AS (
        SELECT
            class_index, sum(weight)::DOUBLE AS members,
            sum(weight * (flagged + above)::DOUBLE) / 2 - members * members / 2 AS outranked,
            sum(weight * caught::DOUBLE / flagged) / members AS average_precision
        FROM (SELECT *, count(*) OVER so_far AS caught FROM nb__members WINDOW so_far AS (PARTITION BY class_index ORDER BY p DESC))
        GROUP BY class_index
    ),
    nb__ranking AS (
        SELECT
            avg(1 - outranked / nullif(members * (total - members), 0)) FILTER (labels > 1 AND (2 <> 2 OR class_index = 2)) AS roc_auc,
            avg(average_precision) FILTER (class_index = coalesce(CASE WHEN "positive" IS NULL THEN 2 ELSE coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))) END, class_index)) AS average_precision
        FROM nb__areas, nb__overall
    )
    SELECT
        coalesce(total, 0) AS rows,
        correct / total AS accuracy,
        majority / total AS baseline,
        (SELECT avg(recall) FROM nb__per_class WHERE n > 0) AS balanced_accuracy,
        (SELECT avg(f1) FROM nb__per_class) AS macro_f1,
        log_loss / total AS log_loss,
        brier / total / CASE WHEN 2 = 2 THEN 2 ELSE 1 END AS brier_score,
    roc_auc,
        (SELECT sum(abs(hits - confidence)) FROM nb__calibration) / total AS calibration_error,
        decided / total AS coverage,
        correct / nullif(decided, 0) AS decided_accuracy,
        (SELECT list({'class': class, 'rows': n, 'precision': precision, 'recall': recall, 'f1': f1} ORDER BY class ASC) FROM nb__per_class) AS per_class,
        (SELECT list({'actual': actual, 'predicted': predicted, 'rows': n} ORDER BY actual ASC, predicted ASC NULLS LAST) FROM nb__confusion) AS confusion,
        (SELECT list({'rows': n, 'probability': confidence / n, 'accuracy': hits / n} ORDER BY bin ASC NULLS LAST) FROM nb__calibration) AS calibration,
    average_precision
    FROM nb__overall, nb__ranking),
nb__levels AS (
    SELECT
        class_index, probabilities[class_index] AS p, sum(weight::DOUBLE) AS n,
        sum(CASE WHEN truth = class_index THEN weight ELSE 0e0 END) AS positives,
        sum(CASE WHEN truth = class_index OR actual IS NULL THEN 0e0 ELSE weight END) AS negatives
    FROM nb__judged, (SELECT unnest([coalesce(CASE WHEN "positive" IS NULL THEN 2 ELSE coalesce(list_position((['no', 'yes']), try_cast("positive" AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', "positive", ''', which is not a class.'))) END, CASE WHEN coalesce("curve", false) THEN error('nbsql: curve needs positive, the class that it is for.') END)]) AS class_index)
    GROUP BY class_index, p
),
nb__points AS (
    SELECT
        *,
        caught / nullif(caught + false_alarms, 0) AS precision,
        caught / nullif(all_positives, 0) AS recall,
        false_alarms / nullif(all_negatives, 0) AS false_positive_rate,
        precision / nullif(all_positives, 0) * (all_positives + all_negatives) AS lift
    FROM (
        SELECT *, max(caught) OVER whole AS all_positives, max(false_alarms) OVER whole AS all_negatives
        FROM (
            SELECT *, sum(n) OVER so_far AS flagged, sum(positives) OVER so_far AS caught, sum(negatives) OVER so_far AS false_alarms
            FROM nb__levels
            WINDOW so_far AS (PARTITION BY class_index ORDER BY p DESC NULLS LAST)
        )
        WINDOW whole AS (PARTITION BY class_index)
    )
)
SELECT COLUMNS(lambda nb__name: list_contains(['threshold', 'flagged', 'precision', 'recall', 'false_positive_rate', 'lift'], nb__name) = coalesce("curve", false))
FROM (
    FROM nb__metrics WHERE NOT coalesce("curve", false)
    UNION ALL BY NAME
    SELECT p AS threshold, flagged::BIGINT AS flagged, precision, recall, false_positive_rate, lift FROM nb__points WHERE coalesce("curve", false) AND p IS NOT NULL
) AS either
ORDER BY either.flagged ASC, 1 DESC;

-- How far the rows are from those learnt
CREATE MACRO "drift"(nb__source, "weight" := NULL, "database" := NULL) AS TABLE
WITH nb__given AS NOT MATERIALIZED (FROM query_table(nb__source)),
nb__weighted AS NOT MATERIALIZED (
    FROM query(concat('SELECT *, ', coalesce('"' || replace(weight, '"', '""') || '"', '1'), '::DOUBLE AS nb__counts_as FROM nb__given'))
),
nb__own_classes AS NOT MATERIALIZED (FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"nb_weather".classes'))),
nb__own_counts AS NOT MATERIALIZED (FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"nb_weather".counts'))),
nb__own_moments AS NOT MATERIALIZED (FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"nb_weather".moments'))),
nb__own_idf AS NOT MATERIALIZED (FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"nb_weather".idf'))),
nb__learnt_rows AS (
    SELECT CASE
        WHEN database ISNULL AND (SELECT count(DISTINCT database_oid) FROM duckdb_schemas() WHERE lower(schema_name) COLLATE C IN (lower('nb_weather'))) > 1
        THEN error('nbsql: Several databases hold a model of this name. Say which, with database := ''name''.')
        ELSE sum(CASE operation WHEN 'forget' THEN -rows ELSE rows END) END
    FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"nb_weather".history'))
)
FROM query(concat(CASE WHEN nb__source ISNULL THEN ' ' END, $sql$
WITH nb__read AS MATERIALIZED (  -- Read each column as training did
    SELECT
        0 AS nb__class, greatest(coalesce(nb__counts_as, 1e0), 0) AS nb__weight,
        r."outlook"::VARCHAR COLLATE C AS nb__level_outlook,
        CASE WHEN isfinite(try_cast(r."temp" AS DOUBLE)) THEN try_cast(r."temp" AS DOUBLE)
                    WHEN try_cast(r."temp" AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim(r."temp"::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''', 'temp', ''' must hold a number, not ''', r."temp", '''.')) END AS nb__number_temp
    FROM nb__weighted AS r
),
nb__tallies AS MATERIALIZED (  -- Rows by level or bin, sums of numbers, and the amounts of terms
    SELECT 0 AS id, '' AS value, 0 AS rank, 0e0 AS n, 0e0 AS present, 0e0 AS outside, [0e0] AS sums WHERE false
    UNION ALL
    SELECT id, x, NULL, sum(w), sum(w), 0, NULL
    FROM (
        SELECT nb__weight AS w, unnest('[1]'::BIGINT[]) AS id, unnest([
            r.nb__level_outlook,
        ]) AS x
        FROM nb__read AS r
    )
    WHERE x NOTNULL GROUP BY id, x
    UNION ALL
    SELECT id, NULL, NULL, 0, sum(w), sum(w * (abs(x) > 1)::INTEGER), [sum(w * x), sum(w * x * x), sum(w * x * x * x), sum(w * x * x * x * x)]
    FROM (
        SELECT nb__weight AS w, unnest('[2]'::BIGINT[]) AS id, unnest([
            (CASE WHEN r.nb__number_temp < -25.9795898093e0 THEN -25.9795898093e0 WHEN r.nb__number_temp > 169.9795898093e0 THEN 169.9795898093e0 ELSE r.nb__number_temp END - 72e0) / 32.6598632698e0,
        ]) AS x
        FROM nb__read AS r
    )
    WHERE x NOTNULL GROUP BY id
),
nb__watches AS MATERIALIZED (  -- Each column, the total weights, and the rows in one unit of weight
    SELECT
        unnest(range(1, 3)) AS id,
        unnest(['outlook', 'temp']) COLLATE C AS "name",
        unnest(['outlook', 'temp']) COLLATE C AS "feature",
        unnest(['levels', 'moments']) COLLATE C AS "form",
        unnest('[1.0, 1.0]'::DOUBLE[]) AS "step",
        unnest('[0.0, 72.0]'::DOUBLE[]) AS "centre",
        unnest('[1.0, 32.6598632698]'::DOUBLE[]) AS "radius",
        unnest('[0.0, 0.04]'::DOUBLE[]) AS "beyond",
        unnest('[0.0, 0.0]'::DOUBLE[]) AS "is_clock",
        unnest('[1.0, 0.0]'::DOUBLE[]) AS "is_text",
        unnest('[[], []]'::VARCHAR[][]) AS names,
        unnest('[[], []]'::VARCHAR[][]) AS open_ends,
        new_total, new_total / squares AS new_unit, old_total, (FROM nb__learnt_rows) / old_total AS old_unit
    FROM
        (SELECT nullif(sum(nb__weight), 0)::DOUBLE AS new_total, sum(nb__weight * nb__weight) AS squares FROM nb__read),
        (SELECT sum(n) AS old_total FROM nb__own_classes)
),
nb__named AS (  -- The counts of bins and of count columns
    SELECT id, form, step, position, is_open, n
    FROM (
        SELECT
            id, form, feature, step, unnest(names) COLLATE C AS value, generate_subscripts(names, 1) AS position,
            list_position(open_ends, value) NOTNULL AS is_open
        FROM nb__watches
    ) JOIN nb__own_counts USING (feature, value)
),
nb__sides AS NOT MATERIALIZED (
    SELECT id, form, is_text, value, NULL AS rank, n AS old, 0 AS new
    FROM nb__own_counts JOIN nb__watches USING (feature)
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
        FROM (SELECT *, CASE WHEN strlen(value) = length(value) THEN regexp_replace(lower(trim(nfc_normalize(value))), '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2') COLLATE C ELSE regexp_replace(translate(lower(trim(nfc_normalize(value))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz '), '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2') COLLATE C END AS plain FROM nb__sides WHERE form = 'levels')
        WHERE is_text > 0 OR plain <> 'nan'
        UNION ALL
        SELECT id, old, new, CASE form WHEN 'knots' THEN value::DOUBLE ELSE rank END, CASE form WHEN 'terms' THEN value END
        FROM nb__sides WHERE form <> 'levels'
    )
    GROUP BY ALL
),
nb__columns AS MATERIALIZED (
    SELECT
        *, coalesce(CASE form WHEN 'levels' THEN new_mass ELSE tallied END, 0) AS present,
        CASE form
            WHEN 'terms' THEN NULL
            WHEN 'total' THEN with_value
            WHEN 'moments' THEN measured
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
    LEFT JOIN (
        SELECT
            id, sum(n) AS measured, sum(n * x) / measured AS mean, min(squares / n) AS narrowest,
            sum(squares + n * x * x) / measured - pow(sum(n * x) / measured, 2) AS variance
        FROM (
            SELECT id, n, (mean - centre) / radius AS x, m2 / radius / radius AS squares
            FROM nb__own_moments JOIN nb__watches USING (feature) WHERE form = 'moments'
        ) GROUP BY id
    ) USING (id)
),
nb__indexes AS (
    SELECT id, count(*) - 1 AS freedom, sum((q - p) * ln(greatest(q, chance / 2, 1e-4) / greatest(p, chance / 2, 1e-4))) AS shift, sum(off_grid) AS off_grid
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
    UNION ALL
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
    gaps > 1 * chance_of_gaps + greatest(0.2, (4.3 * sqrt(2 * 1) + 14) * chance_of_gaps)
    OR NOT is_later AND (
        shift > freedom * chance + greatest(0.2, (4.3 * sqrt(2 * freedom) + 14) * chance)
        OR (unseen + out_of_range) / nullif(1 - missing, 0) - usual > 0.05 + 4.5 * sqrt((usual + 0.05) * greatest(0.95 - usual, 0.1) * chance)
    ), false) AS drifted
FROM (
    SELECT *, (missing - old_missing) * ln(greatest(missing, chance_of_gaps / 2, 1e-4) / greatest(old_missing, chance_of_gaps / 2, 1e-4))
        + ((1 - missing) - (1 - old_missing)) * ln(greatest((1 - missing), chance_of_gaps / 2, 1e-4) / greatest((1 - old_missing), chance_of_gaps / 2, 1e-4)) AS gaps
    FROM nb__measures
)
ORDER BY id ASC
$sql$));

-- This model beside another, and whether they differ by more than chance
CREATE MACRO "compare"(nb__source, nb__other, positive := NULL, threshold := NULL, weight := NULL, database := NULL) AS TABLE
WITH nb__given AS NOT MATERIALIZED (FROM query_table(nb__source)),
nb__weighted AS NOT MATERIALIZED (FROM query(concat('SELECT *, ', coalesce('"' || replace(weight, '"', '""') || '"', '1'), '::DOUBLE AS nb__counts_as FROM nb__given'))),
nb__checked AS (
    SELECT CASE WHEN lower(target) COLLATE C <> lower('play') THEN error(concat('nbsql: The other model predicts another column: ', target, '.'))
        ELSE CASE
            WHEN database ISNULL AND (SELECT count(DISTINCT database_oid) FROM duckdb_schemas() WHERE lower(schema_name) COLLATE C IN (lower('nb_weather'), lower(('nb_' || nb__other)))) > 1
            THEN error('nbsql: Several databases hold a model of this name. Say which, with database := ''name''.')
            ELSE true END END
    FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"' || replace(('nb_' || nb__other), '"', '""') || '"', '.model'))
),
nb__numbered AS MATERIALIZED (  -- The scoring macros refuse columns that begin with nb__
    SELECT * EXCLUDE (nb__counts_as), row_number() OVER () AS "nb row", nb__counts_as AS "nb weight", CASE
            WHEN typeof(r."play") = 'BOOLEAN' AND r."play" IS NOT NULL THEN coalesce(
                (['no', 'yes'])[list_position(try_cast(['no', 'yes'] AS BOOLEAN[]), try_cast(r."play" AS BOOLEAN))],
                r."play"::VARCHAR)
            WHEN typeof(r."play") IN ('DOUBLE', 'FLOAT') THEN nullif(regexp_replace(r."play"::VARCHAR, '\.0$', ''), 'nan')
            ELSE r."play"::VARCHAR
        END COLLATE C AS "nb label"
    FROM nb__weighted AS r
    WHERE (FROM nb__checked) AND "nb label" IS NOT NULL
        AND CASE WHEN isfinite(nb__counts_as) AND nb__counts_as >= 0 THEN nb__counts_as > 0 ELSE error('nbsql: The weight column must hold numbers of 0 or more.') END
),
nb__first AS (FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"' || replace('nb_weather', '"', '""') || '"', '.predict_proba(''nb__numbered''',
    ', positive := ''' || replace(positive::VARCHAR, '''', '''''') || '''', ', threshold := ' || threshold::DOUBLE, ')'))),
nb__second AS (FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"' || replace(('nb_' || nb__other), '"', '""') || '"', '.predict_proba(''nb__numbered''',
    ', positive := ''' || replace(positive::VARCHAR, '''', '''''') || '''', ', threshold := ' || threshold::DOUBLE, ')')))
FROM query(concat(CASE WHEN nb__source ISNULL THEN ' ' END, $sql$
WITH
"nb__first_losses" AS (
    WITH nb__judged AS (
        SELECT
            "nb row" AS key, "nb weight" AS weight, "nb label" AS actual, "nb label" AS truth,
            try_cast(prediction AS VARCHAR) AS decided, try_cast(probabilities AS MAP(VARCHAR, DOUBLE)) AS probabilities
        FROM "nb__first"
    )
    SELECT key, actual::VARCHAR COLLATE C AS label, weight, coalesce(decided = truth, false)::DOUBLE AS accuracy, -ln(greatest(probabilities[truth], 2.2204460493e-16)) AS log_loss
    FROM nb__judged
),
"nb__second_losses" AS (
    WITH nb__judged AS (
        SELECT
            "nb row" AS key, "nb weight" AS weight, "nb label" AS actual, "nb label" AS truth,
            try_cast(prediction AS VARCHAR) AS decided, try_cast(probabilities AS MAP(VARCHAR, DOUBLE)) AS probabilities
        FROM "nb__second"
    )
    SELECT key, actual::VARCHAR COLLATE C AS label, weight, coalesce(decided = truth, false)::DOUBLE AS accuracy, -ln(greatest(probabilities[truth], 2.2204460493e-16)) AS log_loss
    FROM nb__judged
)
SELECT
    metric, first, other, difference, list_avg(list_transform(range(4000), lambda nb__i: exp(z * z / (-2 * sin((nb__i + 0.5) * pi() / 8000) ** 2)))) AS p_value,
    CASE WHEN p_value >= 0.05 / 1 THEN 'within chance' WHEN (difference > 0) = (metric = 'accuracy') THEN 'better' ELSE 'worse' END AS verdict
FROM (
    SELECT
        metric, sum(weight * first) / sum(weight) AS first, sum(weight * other) / sum(weight) AS other,
        sum(weight * d) / sum(weight) AS difference,
        coalesce(sum(weight * d) / nullif(sqrt(sum(weight * d * d)), 0), 0) AS z
    FROM (
        SELECT *, round(other - first, 10) AS d
        FROM (
            SELECT
                unnest(['accuracy', 'log_loss']) AS metric,
                unnest([a.accuracy, a.log_loss]) AS first,
                unnest([b.accuracy, b.log_loss]) AS other,
                CASE WHEN a.weight = b.weight AND a.label = b.label THEN a.weight::DOUBLE ELSE error('nbsql: The source gives other rows each time it is read. Store them in a table first.') END AS weight
            FROM nb__first_losses AS a FULL JOIN nb__second_losses AS b USING (key)
        )
    )
    GROUP BY metric
)
ORDER BY metric COLLATE C ASC
$sql$));

-- The input columns, by how much the model uses each
CREATE MACRO "importance"(detail := NULL, database := NULL) AS TABLE
WITH nb__own_classes AS NOT MATERIALIZED (FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"nb_weather".classes'))),
nb__own_counts AS NOT MATERIALIZED (FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"nb_weather".counts'))),
nb__own_moments AS NOT MATERIALIZED (FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"nb_weather".moments'))),
nb__own_idf AS NOT MATERIALIZED (FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"nb_weather".idf'))),
nb__learnt_rows AS (
    SELECT CASE
        WHEN database ISNULL AND (SELECT count(DISTINCT database_oid) FROM duckdb_schemas() WHERE lower(schema_name) COLLATE C IN (lower('nb_weather'))) > 1
        THEN error('nbsql: Several databases hold a model of this name. Say which, with database := ''name''.')
        ELSE sum(CASE operation WHEN 'forget' THEN -rows ELSE rows END) END
    FROM query(concat('FROM ', '"' || replace(database, '"', '""') || '"' || '.', '"nb_weather".history'))
),
nb__detail AS (SELECT coalesce("detail", false))
FROM query(concat(CASE WHEN database ISNULL THEN ' ' END, $sql$
WITH scale AS (  -- Weights above 1 may be counts of rows. Those below are only a scale
    SELECT least(8e0 / greatest((FROM nb__learnt_rows), 1), 1) AS row_weight
),
uses AS (
    SELECT
        unnest(range(2)) AS position,
        unnest(['outlook', 'temp']) COLLATE C AS "feature",
        unnest(['outlook', 'temp']) COLLATE C AS "column",
        unnest(['categorical', 'gaussian']) COLLATE C AS "kind",
        unnest('[1.0, 1.0]'::DOUBLE[]) AS "weight",
        unnest('[1.0, 1.0]'::DOUBLE[]) AS "scale",
        unnest('[1.0, 1.0]'::DOUBLE[]) AS "columns",
        unnest('[-1.0, -1.0]'::DOUBLE[]) AS "known",
        unnest('[0.0, 1.0]'::DOUBLE[]) AS "indirect",
),
sized AS (
    SELECT
        uses.*, coalesce(nullif(known, -1), found.information / CASE WHEN found."column" IS NULL THEN "columns" ELSE 1 END, 0) AS share,
coalesce(proven.information, share) AS shown, uses.scale * sqrt(share) AS size
    FROM uses
    LEFT JOIN (WITH traits AS (
            SELECT
                unnest(['outlook', 'temp']) COLLATE C AS feature, unnest(range(2)) AS position,
                unnest('[1.0, 1.0]'::DOUBLE[]) AS "weight",
                unnest('[0.0, 0.0]'::DOUBLE[]) AS "too_few",
                unnest('[true, false]'::BOOLEAN[]) AS "is_counted",
                unnest('[false, false]'::BOOLEAN[]) AS "is_bag",
                unnest('[false, false]'::BOOLEAN[]) AS "is_scaled",
                unnest('[false, false]'::BOOLEAN[]) AS "repeats",
                unnest('[false, false]'::BOOLEAN[]) AS "by_column",
        ),
        ranks AS (
            SELECT feature COLLATE C AS feature, unnest(names) COLLATE C AS value, generate_subscripts(names, 1) AS rank, len(names) AS last
            FROM (SELECT unnest('[]'::VARCHAR[]) AS feature, unnest('[]'::VARCHAR[][]) AS names)
        ),
        cells AS MATERIALIZED (
            SELECT feature, value, rank, class, n
            FROM (
            SELECT
                try_cast("feature" AS VARCHAR) COLLATE C AS "feature",
                try_cast("value" AS VARCHAR) COLLATE C AS "value",
                try_cast("class" AS VARCHAR) COLLATE C AS "class",
                try_cast("n" AS DOUBLE) AS "n"
            FROM nb__own_counts
        ) JOIN traits USING (feature) LEFT JOIN ranks USING (feature, value)
            WHERE is_counted AND (value IS NOT NULL OR NOT is_bag)
            UNION ALL
            SELECT feature, value COLLATE C, rank, class, n FROM (WITH centres AS (
            SELECT
                feature,
                CASE WHEN min(mean) = max(mean) THEN min(mean) ELSE sum(n * mean) / sum(n) END AS centre
            FROM (
            SELECT
                try_cast("feature" AS VARCHAR) COLLATE C AS "feature",
                try_cast("class" AS VARCHAR) COLLATE C AS "class",
                try_cast("n" AS DOUBLE) AS "n",
                try_cast("mean" AS DOUBLE) AS "mean",
                try_cast("m2" AS DOUBLE) AS "m2",
                try_cast("mean_rest" AS DOUBLE) AS "mean_rest",
                try_cast("peak_m2" AS DOUBLE) AS "peak_m2"
            FROM nb__own_moments
        )
            GROUP BY feature
        ),
        curves AS (
            SELECT feature, class, n, mean, mean_rest, m2, centre, (mean - centre) + mean_rest AS "offset"
            FROM (
            SELECT
                try_cast("feature" AS VARCHAR) COLLATE C AS "feature",
                try_cast("class" AS VARCHAR) COLLATE C AS "class",
                try_cast("n" AS DOUBLE) AS "n",
                try_cast("mean" AS DOUBLE) AS "mean",
                try_cast("m2" AS DOUBLE) AS "m2",
                try_cast("mean_rest" AS DOUBLE) AS "mean_rest",
                try_cast("peak_m2" AS DOUBLE) AS "peak_m2"
            FROM nb__own_moments
        ) JOIN centres USING (feature)
        ),
        totals AS (
            SELECT
                feature,
                any_value(centre) AS centre,
                sum(m2 + n * "offset" * "offset") / sum(n) AS spread,
                sum(m2) / sum(n) AS within,
                sum(n) AS n_all
            FROM curves
            GROUP BY feature
        ),
        bells AS (
            SELECT curves.*, sqrt(greatest(1e-09 * spread, CASE
                WHEN m2 <= 1e-09 * spread * n OR feature IN (SELECT unnest('[]'::VARCHAR[])) THEN within
                ELSE m2 / n END)) AS sd
            FROM curves JOIN totals USING (feature)
        ),
        ranges AS (
            SELECT feature, min("offset" - 3 * sd) AS low, (max("offset" + 3 * sd) - low) / 24 AS step
            FROM bells
            GROUP BY feature
        ),
        edges AS (
            SELECT
                feature, class, n, rank, step,
                centre + low + (rank - 0.5) * step AS middle,
                (low + rank * step - "offset") / sd AS z,
                CASE WHEN rank = 24 THEN 1 ELSE (1 + tanh(0.79788 * (z + 0.044715 * z * z * z))) / 2 END AS below
            FROM bells JOIN ranges USING (feature), range(1, 25) AS steps(rank)
            WHERE step > 0
        )
        SELECT
            feature,
            CASE WHEN list_contains('[]'::VARCHAR[], feature)
                THEN make_timestamp(round(middle)::BIGINT * 1000000)::VARCHAR
                ELSE round(middle, 1 - floor(log10(step))::INTEGER)::VARCHAR
            END AS value,
            rank, class,
            n * greatest(below - lag(below, 1, 0) OVER (PARTITION BY feature, class ORDER BY rank ASC), 0) AS n
        FROM edges) WHERE n > 0
        ),
        by_class AS (
            SELECT feature, class, sum(n) AS n_class, sum(sum(n)) OVER (PARTITION BY feature) AS n_all
            FROM cells GROUP BY feature, class
        ),
        overall AS (
            SELECT sum(n) AS rows, greatest(ln(sum(n)) - sum(n * ln(n)) / sum(n), 1e-12) AS entropy FROM (
            SELECT
                try_cast("class" AS VARCHAR) COLLATE C AS "class",
                try_cast("n" AS DOUBLE) AS "n"
            FROM nb__own_classes
        )
        ),
        by_value AS (  -- Mutual information is the mean over rows of ln(P(value | class) / P(value))
            SELECT
                feature, value, min(rank) AS rank, count(*) AS pairs, sum(n) AS n_value,
                sum(n * ln(n / n_class * n_all)) - n_value * ln(n_value) AS nats
            FROM cells JOIN by_class USING (feature, class)
            GROUP BY feature, value
        ),
        by_feature AS (
            SELECT
                feature, is_bag, by_column, count(*) AS classes, -sum(n_class / n_all * ln(n_class / n_all)) AS most,
                -- A text of length 1 gives each of its L terms 1 / sqrt(L), and so sqrt(L) in all.
                CASE WHEN is_scaled THEN least(rows / max(n_all), 1) ELSE 1 END AS amount, amount * row_weight AS one
            FROM by_class JOIN traits USING (feature), overall, scale
            GROUP BY feature, is_bag, by_column, is_scaled, rows, row_weight
        ),
        summed AS (
            SELECT
                feature, CASE WHEN by_column THEN value END AS "column", is_bag,
                CASE WHEN is_bag
                    THEN sum(nats - least(n_value * most, one * (classes - 1) / 2 * (1 + one * (classes + 1) / 6 / n_value))) / amount
                    ELSE sum(nats) - one * greatest(sum(pairs - 1) - classes + 1, 0) / 2
                END AS total
            FROM by_value JOIN by_feature USING (feature)
            WHERE n_value > one * (1 + 1e-9) OR rank IS NOT NULL OR is_bag
            GROUP BY feature, "column", is_bag, amount, one, classes
        )
        SELECT feature, "column", CASE WHEN is_bag THEN 1 - exp(-share) ELSE least(share, 1) END AS information
        FROM (SELECT *, greatest(total, 0) / rows / entropy AS share FROM summed, overall)) AS found ON found.feature = uses.feature AND coalesce(found."column", uses."column") = uses."column"
    LEFT JOIN (WITH traits AS (
            SELECT
                unnest(['temp']) COLLATE C AS feature, unnest(range(1)) AS position,
                unnest('[1.0]'::DOUBLE[]) AS "weight",
                unnest('[0.0]'::DOUBLE[]) AS "too_few",
                unnest('[false]'::BOOLEAN[]) AS "is_counted",
                unnest('[false]'::BOOLEAN[]) AS "is_bag",
                unnest('[false]'::BOOLEAN[]) AS "is_scaled",
                unnest('[false]'::BOOLEAN[]) AS "repeats",
                unnest('[false]'::BOOLEAN[]) AS "by_column",
        ),
        ranks AS (
            SELECT feature COLLATE C AS feature, unnest(names) COLLATE C AS value, generate_subscripts(names, 1) AS rank, len(names) AS last
            FROM (SELECT unnest('[]'::VARCHAR[]) AS feature, unnest('[]'::VARCHAR[][]) AS names)
        ),
        cells AS MATERIALIZED (
            SELECT feature, value, rank, class, n
            FROM (
            SELECT
                try_cast("feature" AS VARCHAR) COLLATE C AS "feature",
                try_cast("value" AS VARCHAR) COLLATE C AS "value",
                try_cast("class" AS VARCHAR) COLLATE C AS "class",
                try_cast("n" AS DOUBLE) AS "n"
            FROM nb__own_counts
        ) JOIN traits USING (feature) LEFT JOIN ranks USING (feature, value)
            WHERE is_counted AND (value IS NOT NULL OR NOT is_bag)
            UNION ALL
            SELECT feature, value COLLATE C, rank, class, n FROM (WITH centres AS (
            SELECT
                feature,
                CASE WHEN min(mean) = max(mean) THEN min(mean) ELSE sum(n * mean) / sum(n) END AS centre
            FROM (
            SELECT
                try_cast("feature" AS VARCHAR) COLLATE C AS "feature",
                try_cast("class" AS VARCHAR) COLLATE C AS "class",
                try_cast("n" AS DOUBLE) AS "n",
                try_cast("mean" AS DOUBLE) AS "mean",
                try_cast("m2" AS DOUBLE) AS "m2",
                try_cast("mean_rest" AS DOUBLE) AS "mean_rest",
                try_cast("peak_m2" AS DOUBLE) AS "peak_m2"
            FROM nb__own_moments
        )
            GROUP BY feature
        ),
        curves AS (
            SELECT feature, class, n, mean, mean_rest, m2, centre, (mean - centre) + mean_rest AS "offset"
            FROM (
            SELECT
                try_cast("feature" AS VARCHAR) COLLATE C AS "feature",
                try_cast("class" AS VARCHAR) COLLATE C AS "class",
                try_cast("n" AS DOUBLE) AS "n",
                try_cast("mean" AS DOUBLE) AS "mean",
                try_cast("m2" AS DOUBLE) AS "m2",
                try_cast("mean_rest" AS DOUBLE) AS "mean_rest",
                try_cast("peak_m2" AS DOUBLE) AS "peak_m2"
            FROM nb__own_moments
        ) JOIN centres USING (feature)
        ),
        totals AS (
            SELECT
                feature,
                any_value(centre) AS centre,
                sum(m2 + n * "offset" * "offset") / sum(n) AS spread,
                sum(m2) / sum(n) AS within,
                sum(n) AS n_all
            FROM curves
            GROUP BY feature
        ),
        bells AS (
            SELECT curves.*, sqrt(greatest(1e-09 * spread, CASE
                WHEN m2 <= 1e-09 * spread * n OR feature IN (SELECT unnest(['temp'])) THEN within
                ELSE m2 / n END)) AS sd
            FROM curves JOIN totals USING (feature)
        ),
        ranges AS (
            SELECT feature, min("offset" - 3 * sd) AS low, (max("offset" + 3 * sd) - low) / 24 AS step
            FROM bells
            GROUP BY feature
        ),
        edges AS (
            SELECT
                feature, class, n, rank, step,
                centre + low + (rank - 0.5) * step AS middle,
                (low + rank * step - "offset") / sd AS z,
                CASE WHEN rank = 24 THEN 1 ELSE (1 + tanh(0.79788 * (z + 0.044715 * z * z * z))) / 2 END AS below
            FROM bells JOIN ranges USING (feature), range(1, 25) AS steps(rank)
            WHERE step > 0
        )
        SELECT
            feature,
            CASE WHEN list_contains('[]'::VARCHAR[], feature)
                THEN make_timestamp(round(middle)::BIGINT * 1000000)::VARCHAR
                ELSE round(middle, 1 - floor(log10(step))::INTEGER)::VARCHAR
            END AS value,
            rank, class,
            n * greatest(below - lag(below, 1, 0) OVER (PARTITION BY feature, class ORDER BY rank ASC), 0) AS n
        FROM edges) WHERE n > 0
        ),
        by_class AS (
            SELECT feature, class, sum(n) AS n_class, sum(sum(n)) OVER (PARTITION BY feature) AS n_all
            FROM cells GROUP BY feature, class
        ),
        overall AS (
            SELECT sum(n) AS rows, greatest(ln(sum(n)) - sum(n * ln(n)) / sum(n), 1e-12) AS entropy FROM (
            SELECT
                try_cast("class" AS VARCHAR) COLLATE C AS "class",
                try_cast("n" AS DOUBLE) AS "n"
            FROM nb__own_classes
        )
        ),
        by_value AS (  -- Mutual information is the mean over rows of ln(P(value | class) / P(value))
            SELECT
                feature, value, min(rank) AS rank, count(*) AS pairs, sum(n) AS n_value,
                sum(n * ln(n / n_class * n_all)) - n_value * ln(n_value) AS nats
            FROM cells JOIN by_class USING (feature, class)
            GROUP BY feature, value
        ),
        by_feature AS (
            SELECT
                feature, is_bag, by_column, count(*) AS classes, -sum(n_class / n_all * ln(n_class / n_all)) AS most,
                -- A text of length 1 gives each of its L terms 1 / sqrt(L), and so sqrt(L) in all.
                CASE WHEN is_scaled THEN least(rows / max(n_all), 1) ELSE 1 END AS amount, amount * row_weight AS one
            FROM by_class JOIN traits USING (feature), overall, scale
            GROUP BY feature, is_bag, by_column, is_scaled, rows, row_weight
        ),
        summed AS (
            SELECT
                feature, CASE WHEN by_column THEN value END AS "column", is_bag,
                CASE WHEN is_bag
                    THEN sum(nats - least(n_value * most, one * (classes - 1) / 2 * (1 + one * (classes + 1) / 6 / n_value))) / amount
                    ELSE sum(nats) - one * greatest(sum(pairs - 1) - classes + 1, 0) / 2
                END AS total
            FROM by_value JOIN by_feature USING (feature)
            WHERE n_value > one * (1 + 1e-9) OR rank IS NOT NULL OR is_bag
            GROUP BY feature, "column", is_bag, amount, one, classes
        )
        SELECT feature, "column", CASE WHEN is_bag THEN 1 - exp(-share) ELSE least(share, 1) END AS information
        FROM (SELECT *, greatest(total, 0) / rows / entropy AS share FROM summed, overall)) AS proven ON proven.feature = uses.feature
)
SELECT
    name AS feature,
    min_by(kind, (indirect, position)) AS kind,
    CASE WHEN in_detail THEN max(weight) ELSE sum(weight ORDER BY position ASC) END AS weight,
    least(CASE WHEN in_detail THEN sum(shown) ELSE min_by(shown, (indirect, -shown)) END, 1) AS information,
    sum(size * column_size) AS importance
FROM (
    SELECT *, CASE WHEN in_detail THEN feature ELSE "column" END AS name, sum(size) OVER (PARTITION BY "column") AS column_size
    FROM sized, (SELECT (FROM nb__detail) AS in_detail)
)
GROUP BY name, in_detail
ORDER BY round(sum(size * column_size), 12) DESC, min(position) ASC
$sql$));

-- One row's class
CREATE MACRO "classify"("nb__record", "min_probability" := NULL, "min_margin" := NULL, "costs" := NULL, "priors" := NULL, "positive" := NULL, "threshold" := NULL) AS
list_transform(list_transform(list_transform(list_transform(list_transform(
    [struct_pack(
        nb__number_temp := CASE WHEN isfinite(try_cast("nb__record"['temp'] AS DOUBLE)) THEN try_cast("nb__record"['temp'] AS DOUBLE)
                    WHEN try_cast("nb__record"['temp'] AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim("nb__record"['temp']::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''', 'temp', ''' must hold a number, not ''', "nb__record"['temp'], '''.')) END,
        nb__value_outlook := CASE WHEN list_position(['rain', 'sunny'], ("nb__record"['outlook']::VARCHAR COLLATE C)) > 0 THEN ("nb__record"['outlook']::VARCHAR COLLATE C)
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(("nb__record"['outlook']::VARCHAR COLLATE C)))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], ("nb__record"['outlook']::VARCHAR COLLATE C)) END,
        nb__log_priors := CASE WHEN "priors" IS NULL THEN '[-0.6931471806, -0.6931471806]'::DOUBLE[]
            WHEN cardinality("priors"::MAP(VARCHAR, DOUBLE)) <> 2 OR list_min(map_values("priors"::MAP(VARCHAR, DOUBLE))) < 0 OR abs(list_sum(map_values("priors"::MAP(VARCHAR, DOUBLE))) - 1) > 1e-6 THEN error('nbsql: priors must give every class a probability, and sum to 1.')
            ELSE list_transform(list_select(map_values("priors"::MAP(VARCHAR, DOUBLE)), list_grade_up(list_transform(map_keys("priors"::MAP(VARCHAR, DOUBLE)), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: priors names ''', nb__key, ''', which is not a class.')))), 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE -1e+200 END) END
    )],
    lambda r: struct_pack(
        nb__score_no := r.nb__log_priors[1]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -1.0986122887e0 WHEN 'sunny' THEN -0.4054651081e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 42.6666666667e0) / 2 - 0.5e0 / 42.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END,
        nb__score_yes := r.nb__log_priors[2]
            + CASE r.nb__value_outlook WHEN 'rain' THEN -0.4054651081e0 WHEN 'sunny' THEN -1.0986122887e0 ELSE 0 END
            + CASE WHEN r.nb__number_temp IS NULL THEN 0 ELSE -ln(2 * pi() * 18.6666666667e0) / 2 - 0.5e0 / 18.6666666667e0 * (r.nb__number_temp - 72e0) * (r.nb__number_temp - 72e0) END
    )),
    lambda r: struct_pack(
        nb__top := greatest(r.nb__score_no, r.nb__score_yes),
        nb__odds_no := exp(r.nb__score_no - (greatest(r.nb__score_no, r.nb__score_yes)) + 2048 - 2048),
        nb__odds_yes := exp(r.nb__score_yes - (greatest(r.nb__score_no, r.nb__score_yes)) + 2048 - 2048)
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
list_transform(list_transform(list_transform(
    [struct_pack(
        nb__number_temp := CASE WHEN isfinite(try_cast("nb__record"['temp'] AS DOUBLE)) THEN try_cast("nb__record"['temp'] AS DOUBLE)
                    WHEN try_cast("nb__record"['temp'] AS DOUBLE) IS NULL AND NOT (list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
        lower(trim("nb__record"['temp']::VARCHAR, e' \t')) COLLATE C) NOTNULL)
                    THEN error(concat('nbsql: Column ''', 'temp', ''' must hold a number, not ''', "nb__record"['temp'], '''.')) END,
        nb__positive := "nb__label",
        nb__value_outlook := CASE WHEN list_position(['rain', 'sunny'], ("nb__record"['outlook']::VARCHAR COLLATE C)) > 0 THEN ("nb__record"['outlook']::VARCHAR COLLATE C)
            ELSE coalesce((['rain', 'sunny'])[list_position(['rain', 'sunny'], translate(lower(trim(nfc_normalize(("nb__record"['outlook']::VARCHAR COLLATE C)))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz ') COLLATE C)], ("nb__record"['outlook']::VARCHAR COLLATE C)) END,
        nb__log_priors := CASE WHEN "priors" IS NULL THEN '[-0.6931471806, -0.6931471806]'::DOUBLE[]
            WHEN cardinality("priors"::MAP(VARCHAR, DOUBLE)) <> 2 OR list_min(map_values("priors"::MAP(VARCHAR, DOUBLE))) < 0 OR abs(list_sum(map_values("priors"::MAP(VARCHAR, DOUBLE))) - 1) > 1e-6 THEN error('nbsql: priors must give every class a probability, and sum to 1.')
            ELSE list_transform(list_select(map_values("priors"::MAP(VARCHAR, DOUBLE)), list_grade_up(list_transform(map_keys("priors"::MAP(VARCHAR, DOUBLE)), lambda nb__key: coalesce(list_position((['no', 'yes']), try_cast(nb__key AS VARCHAR) COLLATE C), error(concat('nbsql: priors names ''', nb__key, ''', which is not a class.')))), 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE -1e+200 END) END
    )],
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
        nb__top := greatest(r.nb__score_no, r.nb__score_yes),
        nb__odds_no := exp(r.nb__score_no - (greatest(r.nb__score_no, r.nb__score_yes)) + 2048 - 2048),
        nb__odds_yes := exp(r.nb__score_yes - (greatest(r.nb__score_no, r.nb__score_yes)) + 2048 - 2048)
    )),
    lambda r: CASE WHEN r.nb__positive IS NULL THEN 1 / (CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN r.nb__odds_no
        + r.nb__odds_yes END)
            ELSE (CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN [r.nb__odds_no, r.nb__odds_yes] END)[coalesce(list_position((['no', 'yes']), try_cast(r.nb__positive AS VARCHAR) COLLATE C), error(concat('nbsql: positive names ''', r.nb__positive, ''', which is not a class.')))] / (CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN r.nb__odds_no
        + r.nb__odds_yes END) END)[1];

SET search_path = getvariable('nb__search_path');
RESET VARIABLE nb__search_path;
COMMIT;
