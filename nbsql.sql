-- Naive Bayes for any table, in DuckDB 1.5 or 2.x. Written by `nbsql macros`.
--
--   CREATE TABLE m AS FROM nb_fit('customers', 'churned');
--   FROM nb_predict('m', 'prospects');
--   FROM nb_evaluate('m', 'holdout');
--   CREATE TABLE m2 AS FROM nb_update('m', 'new_rows');
--
-- Those four come last. The macros before them, named nb__..., are their steps, and hand each other
-- tables by name. COLLATE C and ASC keep the connection's settings from changing an answer.

-- 1. Columns ------------------------------------------------------------------------------------

CREATE OR REPLACE MACRO nb__refuse(message, parts) AS
error(format('nbsql: ' || message, coalesce(parts[1], 'NULL'), coalesce(parts[2], ''), coalesce(parts[3], '')));

-- DuckDB's names ignore ASCII case, and no other.
CREATE OR REPLACE MACRO nb__folded(name) AS
translate(name::VARCHAR, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz') COLLATE C;

CREATE OR REPLACE MACRO nb__family(type) AS CASE
    WHEN regexp_full_match(type, 'MAP\(.*\)|STRUCT\(nb__key\ BIGINT,\ nb__value\ DOUBLE\)\[\]', 's') THEN 'map'
    WHEN regexp_full_match(type, '.*\[\d*\]', 's') THEN 'list'
    WHEN regexp_full_match(type, 'ENUM\(.*', 's') THEN 'enum'
    WHEN regexp_full_match(type, 'VARCHAR.*|UUID', 's') THEN 'text'
    WHEN regexp_full_match(type, 'BOOLEAN', 's') THEN 'boolean'
    WHEN regexp_full_match(type, 'U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)', 's') THEN 'integer'
    WHEN regexp_full_match(type, 'FLOAT|DOUBLE|DECIMAL.*', 's') THEN 'float'
    WHEN regexp_full_match(type, 'DATE|TIME|TIMESTAMP.*', 's') THEN 'time'
    ELSE 'other'
END;

-- Levels and classes go by their text. A zoned time is spelt in UTC.
CREATE OR REPLACE MACRO nb__as_text(cell) AS
coalesce(CASE WHEN typeof(cell) = 'TIMESTAMP WITH TIME ZONE' THEN make_timestamp(epoch_us(try_cast(cell AS TIMESTAMPTZ))) || '+00' END, cell::VARCHAR) COLLATE C;

-- A label of any type, in a form that groups and sorts alike under every collation.
CREATE OR REPLACE MACRO nb__label_key(label, spelt) AS
CASE WHEN spelt IS NOT NULL THEN {'bytes': encode(CASE WHEN regexp_matches(typeof(label), '^(VARCHAR|ENUM)') THEN spelt ELSE '' END), 'label': label} END;

-- A table's columns, even if it has no rows.
CREATE OR REPLACE MACRO nb__columns(nb__table) AS TABLE
WITH nb__blank AS (SELECT nb__none.* FROM (SELECT 1) LEFT JOIN (FROM query_table(nb__table) LIMIT 0) AS nb__none ON true),
nb__described AS (
    SELECT [UNPACK(alias(COLUMNS(*)))] AS nb__names, [UNPACK(typeof(COLUMNS(*)))] AS nb__types FROM nb__blank
)
SELECT name COLLATE C AS name, place, given_type, nb__family(given_type) AS given
FROM (SELECT unnest(nb__names) AS name, generate_subscripts(nb__names, 1) AS place, unnest(nb__types) AS given_type FROM nb__described)
WHERE CASE WHEN starts_with(nb__folded(name), 'nb__')
    THEN nb__refuse('Rename the column ''{}'': names that begin with nb__ are reserved.', [name]) ELSE true END;

-- 2. From rows to levels, bins, words and numbers -----------------------------------------------

CREATE OR REPLACE MACRO nb__as_seconds(cell) AS
date_part('epoch', CASE WHEN typeof(cell) = 'TIMESTAMP WITH TIME ZONE' THEN make_timestamp(epoch_us(try_cast(cell AS TIMESTAMPTZ)))
            WHEN regexp_full_match(typeof(cell), 'DATE|TIMESTAMP.*') THEN make_timestamp(epoch_us(try_cast(cell AS TIMESTAMP)))
            ELSE CASE WHEN typeof(cell) = 'TIME' THEN (DATE '1970-01-01' + try_cast(cell AS TIME)) END END)::DOUBLE;

CREATE OR REPLACE MACRO nb__is_among(name, names) AS list_position(names, name::VARCHAR COLLATE C) > 0;

-- Each row becomes a cell for each column, with a number or a text, beside the text of its label.
CREATE OR REPLACE MACRO nb__cells(nb__table, nb__features) AS TABLE
WITH nb__forms AS MATERIALIZED (
    SELECT
        list(name) FILTER (is_measured AND given <> 'time') AS nb__numbers,
        list(name) FILTER (is_measured AND given = 'time') AS nb__times,
        list(name) FILTER (NOT is_measured) AS nb__texts,
        any_value(place) FILTER (kind = 'target') AS nb__target
    FROM (
        SELECT *, kind IN ('binned', 'gaussian') AND given IN ('integer', 'float', 'boolean', 'time') AS is_measured
        FROM query_table(nb__features) WHERE kind <> 'left out'
    )
),
nb__packed AS (
    SELECT
        nb__row, nb__target,
        [UNPACK(CASE
            WHEN nb__is_among(alias(COLUMNS(nb__r.*)), nb__numbers) THEN try_cast(COLUMNS(nb__r.*) AS DOUBLE)
            WHEN nb__is_among(alias(COLUMNS(nb__r.*)), nb__times) THEN nb__as_seconds(COLUMNS(nb__r.*))
        END)] AS numbers,
        [UNPACK(CASE WHEN nb__is_among(alias(COLUMNS(nb__r.*)), nb__texts) THEN nb__as_text(COLUMNS(nb__r.*)) END)] AS texts
    FROM query_table(nb__table) AS nb__r, nb__forms
)
SELECT nb__row, label, 1 AS n, place, CASE WHEN isfinite(x::DOUBLE) THEN x::DOUBLE END AS x, cell COLLATE C AS cell
FROM (
    SELECT
        nb__row, texts[nb__target] COLLATE C AS label,
        generate_subscripts(texts, 1) AS place, unnest(numbers) AS x, unnest(texts) AS cell
    FROM nb__packed
);

CREATE OR REPLACE MACRO nb__is_gap(cell) AS
(list_position('[NULL, "", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", "\\n", "?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]'::VARCHAR[],
lower(trim(cell, e' \t')) COLLATE C) NOTNULL);

CREATE OR REPLACE MACRO nb__iso_time(cell) AS
CASE WHEN regexp_full_match(cell, '\s*\d{4}[-/]\d+[-/]\d+([ T][\d:.]+)?\s*') THEN try_cast(cell AS TIMESTAMP)
            WHEN regexp_full_match(cell, '\s*\d{4}-.*:[\d.]+( ?[+-][\d:]+|Z| UTC| \w+/\S+)\s*') THEN make_timestamp(epoch_us(try_cast(
                regexp_replace(replace(replace(cell, ' +', '+'), ' -', '-'), '([ T]\d+:\d\d)([^:])', '\1:00\2') AS TIMESTAMPTZ))) END;

-- A number or a time that arrives as text.
CREATE OR REPLACE MACRO nb__parsed(cell, name, type, family) AS CASE
    WHEN cell IS NULL THEN NULL
    WHEN family = 'time' THEN date_part('epoch', coalesce(CASE WHEN type = 'TIME' THEN (DATE '1970-01-01' + try_cast(cell AS TIME)) ELSE nb__iso_time(cell) END,
            CASE WHEN NOT nb__is_gap(cell)
            THEN error(concat('nbsql: Column ''', name, ''' must hold a date or time, not ''', cell, '''.')) END))::DOUBLE
    ELSE CASE WHEN isfinite(try_cast(cell AS DOUBLE)) THEN try_cast(cell AS DOUBLE)
            WHEN try_cast(cell AS DOUBLE) IS NULL AND NOT nb__is_gap(cell)
            THEN error(concat('nbsql: Column ''', name, ''' must hold a number, not ''', cell, '''.')) END
END;

-- A level that is not plain text: 7 and 7.0 are one. `family` is the column's in training, and `given` is its family now.
CREATE OR REPLACE MACRO nb__level(cell, family, given) AS CASE
    WHEN given = 'boolean' AND family IN ('integer', 'float') THEN cell::BOOLEAN::INTEGER::VARCHAR
    WHEN family = 'boolean' THEN coalesce(try(nullif(regexp_replace(lower(trim(nfc_normalize(cell::VARCHAR COLLATE C))), '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2') COLLATE C, 'nan')::BOOLEAN)::VARCHAR, nullif(regexp_replace(lower(trim(nfc_normalize(cell::VARCHAR COLLATE C))), '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2') COLLATE C, 'nan')::VARCHAR) COLLATE C
    ELSE nullif(regexp_replace(lower(trim(nfc_normalize(cell::VARCHAR COLLATE C))), '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2') COLLATE C, 'nan')
END;

CREATE OR REPLACE MACRO nb__normalised(cell) AS
lower(nfc_normalize(CASE
    WHEN strlen(cell) = length(cell) OR NOT regexp_matches(cell, '[\x{AD}\x{200B}-\x{200D}\x{2060}\x{FEFF}０-９Ａ-Ｚａ-ｚ]') THEN cell
    ELSE translate(regexp_replace(cell, '[\x{AD}\x{200B}-\x{200D}\x{2060}\x{FEFF}]', '', 'g'), '０１２３４５６７８９ＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ', '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz')
END));

CREATE OR REPLACE MACRO nb__words(cell) AS
CASE
    WHEN strlen(cell) = length(cell) OR NOT regexp_matches(cell, '[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]\p{M}*') THEN string_split(regexp_replace(replace(replace(cell, ',', ' '), '.', ' '), '[^\p{L}\p{M}\p{N}_ ]+', ' ', 'g'), ' ')
    ELSE string_split(regexp_replace(replace(replace(regexp_replace(cell, '[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]\p{M}*', ' \0 ', 'g'), ',', ' '), '.', ' '), '[^\p{L}\p{M}\p{N}_ ]+', ' ', 'g'), ' ')
        || regexp_extract_all(cell || ' ' || regexp_replace(cell, '[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]\p{M}*((?:[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]\p{M}*)*)', ' \1', 'g'), '(?:[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]\p{M}*){2}')
END;

-- A cell becomes a level or its words (`value`), a `bin`, or a number for a Gaussian (`x`). A gap has none.
CREATE OR REPLACE MACRO nb__values(nb__table, nb__features) AS TABLE
WITH nb__kinds AS MATERIALIZED (
    SELECT
        place, position, kind, name, type, family, given,
        kind = 'categorical' AS is_level, kind = 'binned' AS is_binned, kind = 'gaussian' AS is_gaussian,
        family IN ('text', 'enum') AND given <> 'float' OR family IN ('integer', 'boolean') AND given = family AS is_spelt_alike,
        coalesce(edges[1], 'inf') AS edge_1,
        coalesce(edges[2], 'inf') AS edge_2,
        coalesce(edges[3], 'inf') AS edge_3,
        coalesce(edges[4], 'inf') AS edge_4,
        coalesce(edges[5], 'inf') AS edge_5,
        coalesce(edges[6], 'inf') AS edge_6,
        coalesce(edges[7], 'inf') AS edge_7,
        coalesce(edges[8], 'inf') AS edge_8,
        coalesce(edges[9], 'inf') AS edge_9
    FROM query_table(nb__features) WHERE kind NOT IN ('target', 'left out')
),
nb__read AS (
    SELECT
        *,
        CASE WHEN is_level THEN NULL ELSE coalesce(x, nb__parsed(cell, name, type, family)) END AS number,
        CASE WHEN NOT is_level THEN NULL WHEN is_spelt_alike THEN cell ELSE nb__level(cell, family, given) END AS level
    FROM query_table(nb__table) JOIN nb__kinds USING (place) WHERE kind <> 'text'
),
nb__texts AS (
    SELECT nb__row, label, n, position, kind, is_level, nb__normalised(cell) AS normalised
    FROM query_table(nb__table) JOIN nb__kinds USING (place) WHERE kind = 'text'
)
SELECT
    nb__row, label, n, position, kind, is_level, level COLLATE C AS value,
    CASE WHEN is_binned AND number IS NOT NULL THEN
        CASE WHEN number > edge_5 THEN CASE WHEN number > edge_8 THEN CASE WHEN number > edge_9 THEN 10 ELSE 9 END ELSE CASE WHEN number > edge_7 THEN 8 ELSE CASE WHEN number > edge_6 THEN 7 ELSE 6 END END END ELSE CASE WHEN number > edge_3 THEN CASE WHEN number > edge_4 THEN 5 ELSE 4 END ELSE CASE WHEN number > edge_2 THEN 3 ELSE CASE WHEN number > edge_1 THEN 2 ELSE 1 END END END END
    END AS bin,
    CASE WHEN is_gaussian THEN number END AS x
FROM nb__read
UNION ALL BY NAME
SELECT * EXCLUDE (normalised, word), word COLLATE C AS value
FROM (SELECT *, unnest(nb__words(normalised)) AS word FROM nb__texts) WHERE strlen(word) > 0;

-- 3. Choosing the features ----------------------------------------------------------------------

-- An option holds one name, or a list of them.
CREATE OR REPLACE MACRO nb__listed(option) AS
CASE WHEN typeof(option) LIKE '%]' THEN try_cast(option AS VARCHAR[]) WHEN option IS NOT NULL THEN [option::VARCHAR] END;

-- The kind of each column, by its type unless `nb__named` gives it one.
CREATE OR REPLACE MACRO nb__asked(nb__table, nb__named) AS TABLE
WITH nb__roles AS (
    SELECT name, place, given_type, given, any_value(wanted) AS wanted, min(role) AS role, max(role) AS other_role
    FROM nb__columns(nb__table) FULL JOIN query_table(nb__named) ON nb__folded(name) = nb__folded(wanted)
    GROUP BY name, place, given_type, given, nb__folded(wanted)
)
SELECT
    name, place, given, name AS feature, place AS position, given_type AS type, given AS family, role IS NOT NULL AS is_named,
    CASE WHEN role = 'excluded' THEN role WHEN role IS NULL AND given IN ('list', 'map', 'other') THEN 'no kind reads ' || given_type || ' unasked' END AS reason,
    CASE
        WHEN name IS NULL THEN nb__refuse('The {} column ''{}'' is not in the source.', [role, coalesce(wanted, 'NULL')])
        WHEN role <> other_role THEN nb__refuse('''{}'' is named twice: as {} and as {}.', [name, role, other_role])
        WHEN role = 'target' AND given <> 'enum' AND NOT regexp_full_match(given_type, 'VARCHAR|UUID|BOOLEAN|U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|FLOAT|DOUBLE|DECIMAL\(\d+, ?\d+\)|DATE|TIME|TIMESTAMP(_S|_MS|_NS| WITH TIME ZONE)?')
            THEN nb__refuse('The target ''{}'' is {}. Labels must be text, numbers, booleans or dates: cast it.', [name, given_type])
        WHEN CASE role
            WHEN 'text' THEN given NOT IN ('enum', 'text')
            WHEN 'categorical' THEN given NOT IN ('boolean', 'enum', 'float', 'integer', 'other', 'text', 'time')
            WHEN 'gaussian' THEN given NOT IN ('boolean', 'float', 'integer', 'text', 'time')
            WHEN 'binned' THEN given NOT IN ('boolean', 'float', 'integer', 'text', 'time')
            END THEN nb__refuse('''{}'' is {}, which {} cannot read.', [name, given_type, role])
        WHEN role <> 'excluded' THEN role
        WHEN reason IS NOT NULL THEN 'left out'
        WHEN given IN ('integer', 'float', 'time') THEN 'binned'
        ELSE 'categorical'
    END AS kind
FROM nb__roles;

-- The values then tell prose and numbers from levels, show which columns are of no use, and place the edges of bins.
CREATE OR REPLACE MACRO nb__planned(nb__table, nb__features) AS TABLE
WITH nb__distinct AS MATERIALIZED (
    SELECT place, x, cell, sum(n) AS n FROM query_table(nb__table) WHERE x IS NOT NULL OR cell IS NOT NULL GROUP BY ALL
),
nb__profiles AS (
    SELECT
        place, sum(n) AS filled, count(*) AS different, max(x) - min(x) AS span,
        sum(n * CASE
            WHEN strlen(cell) = length(cell) THEN len(regexp_extract_all(cell, '[A-Za-z]\S*'))
            ELSE greatest(len(regexp_extract_all(cell, '[^\x00-@\[-`{-\xBF]\S*')), len(regexp_extract_all(cell, '[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]\p{M}*')) / 2)
        END) / sum(n) AS words,
        bool_and(regexp_full_match(cell, ' *-?(0|[1-9]\d{0,8})(\.\d+)? *') OR nb__is_gap(cell)) AS all_numbers
    FROM (SELECT * REPLACE (left(cell, 300) AS cell) FROM nb__distinct WHERE cell IS NULL OR trim(cell) <> '')
    GROUP BY place
),
nb__judged AS (
    SELECT
        *,
        family = 'text' AND (words >= 5 OR different > 0.5 * filled AND words >= CASE WHEN filled >= 50 THEN 1.5 ELSE 2.5 END) AS is_prose,
        family = 'text' AND all_numbers AND different > greatest(50, 0.2 * filled) AS is_numeric,
        filled > 3 AND regexp_full_match(name, '(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*|row_?(id|num(ber)?|names?)|index|unnamed: 0)|.*[a-z0-9](Id|ID)') AS is_named_id,
        -- Codes, or the whole numbers of a row counter.
        filled >= 20 AND (family = 'text' AND NOT is_numeric OR family = 'integer' AND span < 1.5 * filled) AS looks_like_id,
        CASE
            WHEN is_named OR kind = 'left out' THEN reason
            WHEN different IS NULL THEN 'empty'
            WHEN different = 1 THEN 'constant'
            WHEN family IN ('text', 'integer') AND different >= 0.98e0 * filled AND NOT is_prose AND (is_named_id OR looks_like_id) THEN 'identifier'
        END AS verdict
    FROM query_table(nb__features) LEFT JOIN nb__profiles USING (place)
),
nb__chosen AS MATERIALIZED (
    SELECT
        name, place, given, feature, position, type, family, verdict AS reason,
        CASE WHEN verdict IS NOT NULL THEN 'left out' WHEN is_named THEN kind WHEN is_prose THEN 'text' WHEN is_numeric THEN 'binned' ELSE kind END AS kind
    FROM nb__judged
),
nb__quantiles(place, bins, gaps) AS (
    WITH points AS (
        SELECT index, x, sum(weight)::DOUBLE AS weight
        FROM (SELECT place AS index, coalesce(x, nb__parsed(cell, name, type, family)) AS x, n AS weight FROM nb__distinct JOIN nb__chosen USING (place) WHERE kind = 'binned')
        WHERE x IS NOT NULL
        GROUP BY index, x
    ),
    ranked AS (
        SELECT
            index, x, weight,
            lead(x) OVER ascending AS next,
            sum(weight) OVER (ascending ROWS UNBOUNDED PRECEDING) AS below,
            row_number() OVER ascending AS rank
        FROM points
        WINDOW ascending AS (PARTITION BY index ORDER BY x ASC)
    ),
    totals AS (SELECT index, sum(weight) AS total, count(*) AS points FROM points GROUP BY index),
    gaps AS (
        SELECT *, floor(bins * below / total + 1e-9) > floor(bins * (below - weight) / total + 1e-9) AS completes
        FROM ranked
        JOIN totals USING (index)
        JOIN (SELECT place AS index, 10 AS bins FROM nb__chosen) USING (index)
        WHERE next IS NOT NULL
    ),
    spare AS (SELECT index, bins, bins - count_if(completes)::BIGINT AS spare FROM gaps GROUP BY index, bins)
    SELECT index, bins, list([x, next] ORDER BY x ASC)
    FROM gaps JOIN spare USING (index, bins)
    WHERE completes OR points <= bins OR spare * rank // points > spare * (rank - 1) // points
    GROUP BY index, bins
)
SELECT nb__chosen.*, CASE WHEN kind = 'binned' THEN list_transform(coalesce(gaps, []), lambda gap: gap[1]) END AS edges
FROM nb__chosen LEFT JOIN nb__quantiles USING (place);

-- 4. Counting and smoothing ---------------------------------------------------------------------

CREATE OR REPLACE MACRO nb__edge_name(edge, type) AS CASE
    WHEN type = 'TIME' THEN try(make_timestamp((edge * 1e6)::BIGINT))::TIME::VARCHAR
    WHEN nb__family(type) = 'time' THEN try(make_timestamp((edge * 1e6)::BIGINT))::VARCHAR
    ELSE edge::VARCHAR
END;

CREATE OR REPLACE MACRO nb__interval(low, high) AS
concat('(', coalesce(regexp_replace(low, '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2'), '-inf'), ', ',
    coalesce(regexp_replace(high, '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2') || ']', 'inf)'));

-- Add up statistics, smooth them, and lay them out as a model. `nb__like` has a label of the right type.
CREATE OR REPLACE MACRO nb__smoothed(nb__table, nb__features, nb__like, nb__alpha) AS TABLE
WITH nb__parts AS MATERIALIZED (FROM query_table(nb__table) WHERE n > 0 AND (kind = 'target' OR value NOTNULL OR bin NOTNULL OR mean NOTNULL)),  -- without gaps
classes AS MATERIALIZED (
    SELECT class, sum(n) AS size, size / sum(size) OVER () AS share, cast_to_type(class, nb__like) AS label
    FROM nb__parts WHERE kind = 'target' GROUP BY class
),
counts AS MATERIALIZED (
    SELECT position AS feature, coalesce(value, bin::VARCHAR) COLLATE C AS value, class, sum(n) AS n
    FROM nb__parts WHERE kind IN ('categorical', 'binned', 'text') GROUP BY ALL
),
moments AS MATERIALIZED (
    WITH parts AS (
        SELECT
            *,
            arg_max(mean, n) OVER same AS origin,
            (mean - origin) + mean_rest AS "offset"
        FROM (
        SELECT *, 1 AS sign FROM (SELECT position AS feature, class, n, mean, m2, mean_rest, m2 AS peak_m2 FROM nb__parts WHERE kind = 'gaussian')
        
    )
        WINDOW same AS (PARTITION BY feature, class)
    ),
    shifted AS (
        SELECT *, sum(sign * n * "offset") OVER same / nullif(sum(sign * n) OVER same, 0) AS shift
        FROM parts
        WINDOW same AS (PARTITION BY feature, class)
    ),
    summed AS (
        SELECT
            feature, class, any_value(origin) AS origin, any_value(shift) AS shift,
            sum(sign * n) AS total_n,
            sum(sign * (m2 + n * ("offset" - shift) * ("offset" - shift))) AS total_m2,
            greatest(max(peak_m2), sum(m2 + n * ("offset" - shift) * ("offset" - shift)) FILTER (sign > 0)) AS peak
        FROM shifted
        GROUP BY feature, class
        HAVING abs(sum(sign * n)) > 1e-11 * sum(n)
    )
    SELECT
        feature, class, total_n AS n, origin + shift AS mean,
        CASE WHEN abs(total_m2) > 4e-15 * peak THEN total_m2 ELSE 0 END AS m2,
        shift - ((origin + shift) - origin) AS mean_rest,
        peak AS peak_m2
    FROM summed
),
observed AS NOT MATERIALIZED (FROM counts),
known AS (SELECT DISTINCT feature, value FROM observed),
by_class AS (
    SELECT feature, class, share, k, coalesce(total, 0) AS n_class, sum(n_class) OVER (PARTITION BY feature) AS n_all
    FROM (SELECT feature, count(*) AS k FROM known GROUP BY feature)
    CROSS JOIN classes
    LEFT JOIN (SELECT feature, class, fsum(n) AS total FROM observed GROUP BY feature, class) USING (feature, class)
),
cells AS NOT MATERIALIZED (
    SELECT by_class.*, value, n, false AS is_default FROM observed JOIN by_class USING (feature, class)
    UNION ALL
    SELECT *, NULL, 0, true FROM by_class
),
bells AS (
    WITH centres AS (
        SELECT
            feature,
            CASE WHEN min(mean) = max(mean) THEN min(mean) ELSE sum(n * mean) / sum(n) END AS centre
        FROM moments
        GROUP BY feature
    ),
    curves AS (
        SELECT feature, class, n, mean, mean_rest, m2, centre, (mean - centre) + mean_rest AS "offset"
        FROM moments JOIN centres USING (feature)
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
    )
    SELECT
        totals.feature, classes.class, coalesce(mean, totals.centre) AS mean, coalesce(mean_rest, 0) AS mean_rest,
        greatest(1e-09 * spread, CASE
            WHEN n IS NULL THEN spread  -- a class without values looks like everyone
            WHEN m2 <= 1e-09 * spread * n THEN within  -- a spike would outvote every other column
            WHEN n > 1 + 1e-9 THEN m2 / (n - 1)
            WHEN m2 = 0 THEN within  -- one row has no sample variance
            ELSE m2 / n
        END) AS variance
    FROM totals
    CROSS JOIN classes
    LEFT JOIN curves ON curves.feature = totals.feature AND curves.class = classes.class
    WHERE spread <> 0
),
statistics AS (
    SELECT (SELECT position FROM query_table(nb__features) WHERE kind = 'target') AS feature, class, size AS n, ln(share) AS log_p FROM classes
    UNION ALL BY NAME
    SELECT feature, value, class, n, CASE
        WHEN nb__alpha > 0 THEN ln((n + nb__alpha) / (n_class + nb__alpha * k))
        ELSE CASE WHEN n_class <= 0 THEN -ln(k) WHEN n > 0 THEN ln(n / n_class) ELSE '-inf'::DOUBLE END
    END AS log_p
    FROM cells
    UNION ALL BY NAME
    SELECT
        feature, class, coalesce(n, 0) AS n, m2,
        coalesce(moments.mean, bells.mean) AS mean, coalesce(moments.mean_rest, 0) AS mean_rest, variance
    FROM moments FULL JOIN bells USING (feature, class)
),
model AS (
    SELECT
        feature, kind, position, type, edges,
        CASE WHEN kind = 'target' THEN 'nb_fit format 1' ELSE reason END AS value,
        CASE WHEN kind = 'target' THEN nb__alpha END AS alpha
    FROM query_table(nb__features)
    UNION ALL BY NAME
    SELECT
        feature, kind, position, class AS spelt, label AS class, n::DOUBLE AS n, log_p, bin, mean, m2, mean_rest,
        CASE WHEN bin IS NULL THEN value ELSE nb__interval(nb__edge_name(edges[bin - 1], type), nb__edge_name(edges[bin], type)) END AS value,
        CASE WHEN variance NOT BETWEEN 1e-290 AND 1e280
            THEN nb__refuse('The numbers in ''{}'' are too large or too small to square. Rescale them, or use bins.', [feature])
            ELSE variance END AS variance
    FROM (
        SELECT s.* EXCLUDE (feature), f.feature, kind, position, type, edges, CASE WHEN kind = 'binned' THEN value::INTEGER END AS bin
        FROM statistics AS s JOIN query_table(nb__features) AS f ON s.feature = f.position
    ) JOIN classes USING (class)
)
SELECT feature, kind, value, class, n, log_p, mean, variance, bin, m2, mean_rest, position::INTEGER AS position, type, edges, alpha
FROM model
ORDER BY kind = 'target' DESC, position ASC, spelt IS NULL DESC, bin ASC NULLS LAST, value COLLATE C ASC NULLS LAST, nb__label_key(class, spelt) ASC;

-- 5. New rows, as a model reads them ------------------------------------------------------------

-- A model's table, checked. Here `class` is a label's text.
CREATE OR REPLACE MACRO nb__opened(nb__table) AS TABLE
WITH nb__padded AS MATERIALIZED (  -- so that any other table gets as far as the check
    FROM query_table(nb__table)
    UNION ALL BY NAME
    FROM (VALUES (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, ''))
        AS blank(feature, kind, value, type, n, log_p, mean, variance, m2, mean_rest, alpha, bin, position, edges, nb__class)
)
SELECT
    try_cast(feature AS VARCHAR) COLLATE C AS feature,
    try_cast(kind AS VARCHAR) COLLATE C AS kind,
    try_cast(value AS VARCHAR) COLLATE C AS value,
    try_cast(type AS VARCHAR) COLLATE C AS type,
    try_cast(n AS DOUBLE) AS n,
    try_cast(log_p AS DOUBLE) AS log_p,
    try_cast(mean AS DOUBLE) AS mean,
    try_cast(variance AS DOUBLE) AS variance,
    try_cast(m2 AS DOUBLE) AS m2,
    try_cast(mean_rest AS DOUBLE) AS mean_rest,
    try_cast(alpha AS DOUBLE) AS alpha,
    try_cast(bin AS BIGINT) AS bin,
    try_cast(position AS BIGINT) AS position,
    try_cast(edges AS DOUBLE[]) AS edges,
    nb__labels[1] AS label, nb__as_text(nb__labels[1]) AS class
FROM (SELECT *, row(UNPACK(COLUMNS('^(nb__)?class$'))) AS nb__labels FROM nb__padded)  -- class, or else its padding
WHERE (
    SELECT CASE WHEN count_if(kind::VARCHAR = 'target' AND value::VARCHAR = 'nb_fit format 1') = 1 THEN true
        ELSE nb__refuse('''{}'' is not a model that nb_fit made. The model comes first, then the rows.', [nb__table]) END
    FROM nb__padded
);

-- Each column of the model, and where the new rows have it.
CREATE OR REPLACE MACRO nb__matched(nb__stored, nb__table, nb__labelled) AS TABLE
SELECT
    feature, position, type, nb__family(type) AS family, edges, value AS reason, name, place,
    -- A time for a number, or the reverse, is read as text and so refused.
    CASE WHEN kind IN ('binned', 'gaussian') AND ((nb__family(type) = 'time') <> (given = 'time') OR (type = 'TIME') <> (given_type = 'TIME'))
        THEN 'text' ELSE given END AS given,
    CASE
        WHEN kind = 'left out' OR kind = 'target' AND NOT nb__labelled THEN 'left out'
        WHEN name IS NULL THEN nb__refuse('The {} ''{}'' is not in the source.', [CASE kind WHEN 'target' THEN kind ELSE 'feature' END, feature])
        ELSE kind
    END AS kind
FROM query_table(nb__stored) LEFT JOIN nb__columns(nb__table) ON nb__folded(feature) = nb__folded(name)
WHERE type IS NOT NULL;

-- What ' Paris' and 'PARIS' share.
CREATE OR REPLACE MACRO nb__plain(cell) AS
CASE WHEN strlen(cell) = length(cell) THEN regexp_replace(lower(trim(nfc_normalize(cell))), '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2') COLLATE C ELSE regexp_replace(translate(lower(trim(nfc_normalize(cell))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz '), '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2') COLLATE C END;

-- The other spellings that stand for one level alone. CSV readers turn yes and no into true and false.
CREATE OR REPLACE MACRO nb__spellings(nb__stored) AS TABLE
WITH counts AS (SELECT DISTINCT position AS feature, value FROM query_table(nb__stored) WHERE kind = 'categorical' AND n > 0),
levels AS MATERIALIZED (
    WITH spelt AS (
        SELECT feature, any_value(value) AS value, CASE WHEN strlen(value) = length(value) THEN regexp_replace(lower(trim(nfc_normalize(value))), '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2') COLLATE C ELSE regexp_replace(translate(lower(trim(nfc_normalize(value))), '０１２３４５６７８９ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ' || chr(160), '0123456789abcdefghijklmnopqrstuvwxyz '), '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2') COLLATE C END AS spelling
        FROM (SELECT DISTINCT feature, value FROM counts)
        GROUP BY feature, spelling
        HAVING count(*) = 1
    )
    FROM (
        FROM counts
    ) LEFT JOIN spelt USING (feature, value)
),
plain AS (SELECT feature AS position, spelling, value AS level FROM levels WHERE spelling IS NOT NULL),
truths AS (
    SELECT position, try_cast(spelling AS BOOLEAN)::VARCHAR AS spelling, any_value(level) AS level
    FROM plain WHERE regexp_full_match(spelling, 'yes|no|[yntf]')
    GROUP BY 1, 2 HAVING count(*) = 1
)
FROM plain
UNION ALL
FROM truths ANTI JOIN plain USING (position, spelling);

-- Each label of the new rows as a class of the model's type, known to it or not.
CREATE OR REPLACE MACRO nb__labels(nb__stored, nb__table, nb__features) AS TABLE
WITH known AS (SELECT class, label FROM query_table(nb__stored) WHERE kind = 'target' AND n > 0),
spelt AS (
    SELECT label, feature, type, family, CASE
        WHEN (given = 'float' OR family NOT IN ('text', 'enum')) AND lower(label) IN ('nan', '-nan') THEN NULL
        WHEN given = 'boolean' AND family <> 'boolean' THEN coalesce(
            (SELECT min(class) FROM known WHERE try_cast(class AS BOOLEAN) = try_cast(new.label AS BOOLEAN)),
            nb__level(label, family, given))
        WHEN family = 'time' THEN coalesce(nb__iso_time(label) || '+00', label)
        WHEN given = 'float' THEN regexp_replace(label, '^(-?\d+(?:\.\d*[1-9])?)\.?0*$|^([\d-]+) 00:00:00$', '\1\2')
        ELSE label
    END COLLATE C AS text
    FROM (SELECT DISTINCT label FROM query_table(nb__table)) AS new, query_table(nb__features)
    WHERE kind = 'target'
),
typed AS (SELECT *, try(cast_to_type(text, example)) AS typed FROM spelt, (SELECT any_value(label) AS example FROM known))
SELECT label, typed, CASE
    WHEN family = 'enum' THEN text
    WHEN typed IS NULL OR family = 'integer' AND try_cast(text AS DOUBLE) % 1 <> 0
        THEN nb__refuse('The target ''{}'' holds labels of type {}, and ''{}'' is not one.', [feature, type, label])
    ELSE nb__as_text(typed)
END COLLATE C AS class
FROM typed
WHERE text IS NOT NULL;

-- 6. Scoring ------------------------------------------------------------------------------------

-- The classes in the order that settles ties: the larger first, then the smaller label.
CREATE OR REPLACE MACRO nb__ranked(nb__stored) AS TABLE
SELECT class, label, log_p, row_number() OVER (ORDER BY n DESC, nb__label_key(label, class) ASC) AS class_index
FROM query_table(nb__stored) WHERE kind = 'target' AND n > 0;

-- A level, word, bin or Gaussian as one number, which joins faster than its parts.
CREATE OR REPLACE MACRO nb__key(feature, bin, value) AS hash(CASE WHEN bin IS NULL THEN value END, coalesce(bin, 0) + 100 * feature::BIGINT);

CREATE OR REPLACE MACRO nb__log_density(x, bell) AS
CASE WHEN x IS NULL THEN 0 ELSE -ln(2 * pi() * bell['variance']) / 2 - 0.5e0 / bell['variance'] * (x - bell['mean'] - bell['rest']) * (x - bell['mean'] - bell['rest']) END;

-- Each row's probabilities, in the classes' order. A row lists its terms by number, and each class adds up its own.
CREATE OR REPLACE MACRO nb__scored(nb__stored, nb__table, nb__features) AS TABLE
WITH classes AS MATERIALIZED (FROM nb__ranked(nb__stored)),
learnt AS MATERIALIZED (
    SELECT *, nb__key(position, bin, value) AS key FROM query_table(nb__stored) WHERE kind <> 'target' AND coalesce(log_p, variance) IS NOT NULL
),
terms AS MATERIALIZED (
    SELECT position, key, row_number() OVER (ORDER BY kind = 'gaussian' DESC) * (SELECT count(*) FROM classes) AS term
    FROM (SELECT DISTINCT position, kind, key FROM learnt WHERE n > 0)
),
pairs AS (
    SELECT 0 AS term, class_index, log_p FROM classes
    UNION ALL BY NAME
    SELECT
        term, class_index, coalesce(seen.log_p, unseen.log_p) AS log_p, coalesce(seen.variance, unseen.variance) AS variance,
        coalesce(seen.mean, unseen.mean) AS mean, coalesce(seen.mean_rest, unseen.mean_rest) AS mean_rest
    FROM terms CROSS JOIN classes
    LEFT JOIN (FROM learnt WHERE n > 0) AS seen USING (position, key, class)
    LEFT JOIN (FROM learnt WHERE n = 0) AS unseen USING (position, class)
),
parameters AS MATERIALIZED (  -- Class c finds its number for a term at term + c. The prior comes first, then the Gaussians
    SELECT
        max(class_index) AS k, list(log_p ORDER BY term ASC, class_index ASC) AS log_ps,
        list({'mean': mean, 'rest': mean_rest, 'variance': variance} ORDER BY term ASC, class_index ASC)
            FILTER (term = 0 OR variance IS NOT NULL) AS bells
    FROM pairs
),
cells AS NOT MATERIALIZED (FROM nb__cells(nb__table, nb__features)),
found AS (
    SELECT nb__row, x, term, CASE WHEN term IS NULL AND is_level THEN nb__key(v.position, NULL, nb__plain(value)) END AS other_key
    FROM nb__values('cells', nb__features) AS v LEFT JOIN terms ON key = nb__key(v.position, bin, value)
),
respelt AS (
    SELECT nb__key(s.position, NULL, spelling) AS other_key, term
    FROM nb__spellings(nb__stored) AS s JOIN terms ON key = nb__key(s.position, NULL, level)
),
evidence AS (
    SELECT nb__row, list(term) AS counted, list({'term': term, 'x': x}) FILTER (x IS NOT NULL) AS measured
    FROM (
        SELECT nb__row, 0 AS term, NULL::DOUBLE AS x FROM query_table(nb__table)
        UNION ALL
        SELECT nb__row, coalesce(found.term, respelt.term), x FROM found LEFT JOIN respelt USING (other_key)
    )
    GROUP BY nb__row
),
scores AS (
    SELECT nb__row, list_transform(range(1, k + 1), lambda c:
        list_sum(list_transform(counted, lambda term: log_ps[term + c]))
        + coalesce(list_sum(list_transform(measured, lambda m: nb__log_density(m.x, bells[m.term + c]))), 0)
    ) AS nb__scores
    FROM evidence, parameters
),
topped AS (SELECT *, list_max(r.nb__scores) AS nb__top FROM scores AS r),
raised AS (SELECT nb__row, CASE WHEN r.nb__top BETWEEN -1e150 AND 1e300 THEN list_transform(r.nb__scores, lambda nb__score: exp(nb__score - r.nb__top + 2048 - 2048)) END AS nb__unnormalised FROM topped AS r),
totalled AS (SELECT *, list_sum(r.nb__unnormalised) AS nb__total FROM raised AS r)
SELECT nb__row, list_position(r.nb__unnormalised, 1) AS nb__choice, list_transform(r.nb__unnormalised, lambda nb__each: nb__each / r.nb__total) AS nb__probabilities
FROM totalled AS r;

-- 7. The macros to call -------------------------------------------------------------------------

-- A model of the column `target`. Each option but `alpha` names columns.
CREATE OR REPLACE MACRO nb_fit(
    source, target, text := NULL, categorical := NULL, gaussian := NULL, binned := NULL, exclude := NULL, alpha := 1
) AS TABLE
WITH nb__source AS NOT MATERIALIZED (FROM query_table(source)),
nb__options AS MATERIALIZED (
    SELECT 'target' AS role, target::VARCHAR AS wanted
    UNION ALL SELECT 'text', unnest(nb__listed("text"))
    UNION ALL SELECT 'categorical', unnest(nb__listed("categorical"))
    UNION ALL SELECT 'gaussian', unnest(nb__listed("gaussian"))
    UNION ALL SELECT 'binned', unnest(nb__listed("binned"))
    UNION ALL SELECT 'excluded', unnest(nb__listed(exclude))
),
nb__draft AS MATERIALIZED (FROM nb__asked('nb__source', 'nb__options')),
nb__numbered AS (SELECT *, 0 AS nb__row FROM nb__source),
nb__counted AS MATERIALIZED (
    SELECT 0 AS nb__row, label, place, x, cell, count(*)::DOUBLE AS n
    FROM nb__cells('nb__numbered', 'nb__draft')
    WHERE label IS NOT NULL
    GROUP BY label, place, x, cell
),
nb__labelled AS MATERIALIZED (
    SELECT nb__counted.* FROM nb__counted, nb__draft WHERE kind = 'target' AND (family <> 'float' OR label NOT IN ('nan', '-nan'))
),
nb__plan AS MATERIALIZED (FROM nb__planned('nb__labelled', 'nb__draft')),
nb__classes AS MATERIALIZED (
    SELECT position, kind, label AS class, sum(n) AS n FROM nb__labelled JOIN nb__draft USING (place) WHERE kind = 'target' GROUP BY ALL
),
nb__statistics AS (
    FROM nb__classes
    UNION ALL BY NAME
    SELECT position, kind, value, bin, label AS class, n, x AS mean, 0e0 AS m2, 0e0 AS mean_rest FROM nb__values('nb__labelled', 'nb__plan')
),
-- The target's column, for its type. Where there is none, nb__asked says so.
nb__example(label) AS (
    SELECT COLUMNS(lambda nb__name: nb__folded(nb__name) IN (nb__folded(target), 'nb__none'))
    FROM (SELECT *, '' AS nb__none FROM nb__source LIMIT 0)
),
nb__check AS MATERIALIZED (
    SELECT CASE
        WHEN NOT coalesce(try_cast(alpha AS DOUBLE) BETWEEN 0 AND 1e300, false)
            THEN nb__refuse('alpha must be a number of 0 or more, not {}.', [alpha::VARCHAR])
        WHEN classes = 0 THEN nb__refuse('There are no rows to learn from: none has a value in ''{}''.', [feature])
        WHEN classes = 1 THEN nb__refuse('The target ''{}'' has only one class, ''{}''. A classifier needs at least two.', [feature, class])
        WHEN classes >= 0.8 * size AND size >= CASE family WHEN 'float' THEN 8 WHEN 'integer' THEN 20 END
            THEN nb__refuse('The target ''{}'' has {} different numbers: this looks like regression. Cut it into a few classes.', [feature, classes::VARCHAR])
        WHEN classes > 20000 THEN nb__refuse('Too many classes: {}, and the limit is 20000.', [classes::VARCHAR])
        ELSE true
    END AS passes
    FROM (SELECT count(*) AS classes, sum(n) AS size, min(class) AS class FROM nb__classes), nb__draft
    WHERE kind = 'target'
),
nb__checked AS (FROM nb__statistics WHERE (FROM nb__check))
FROM nb__smoothed('nb__checked', 'nb__plan', (SELECT label FROM nb__example), try_cast(alpha AS DOUBLE));

-- The rows in order, each with its likeliest class and the probability of that, or of the class `positive`.
CREATE OR REPLACE MACRO nb_predict(model, source, positive := NULL) AS TABLE
WITH nb__source AS NOT MATERIALIZED (FROM query_table(source)),
nb__model AS MATERIALIZED (FROM nb__opened(model)),
nb__plan AS MATERIALIZED (FROM nb__matched('nb__model', 'nb__source', false)),
nb__rows AS MATERIALIZED (SELECT *, row_number() OVER () AS nb__row FROM nb__source),
nb__classes AS MATERIALIZED (FROM nb__ranked('nb__model')),
nb__check AS MATERIALIZED (
    SELECT CASE
        WHEN taken IS NOT NULL THEN nb__refuse('The source has a column ''{}'' already. Rename it, or leave it out.', [taken])
        WHEN positive IS NOT NULL THEN coalesce(shown, nb__refuse('positive names ''{}'', which is not a class.', [positive::VARCHAR]))
    END AS nb__shown
    FROM (SELECT min(name) AS taken FROM nb__columns('nb__source') WHERE nb__folded(name) IN ('prediction', 'probability')),
    (
        SELECT min(class_index) AS shown FROM nb__classes
        WHERE class = nb__as_text(try(cast_to_type(positive, label)))
            AND coalesce(try_cast(positive AS DOUBLE) = try_cast(label AS DOUBLE), true)  -- a cast may round
    )
),
nb__answers AS (
    SELECT nb__row, label AS prediction, nb__probabilities[coalesce(nb__shown, nb__choice)] AS probability
    FROM nb__scored('nb__model', 'nb__rows', 'nb__plan') CROSS JOIN nb__check LEFT JOIN nb__classes ON class_index = nb__choice
)
SELECT * EXCLUDE (nb__row) FROM nb__rows JOIN nb__answers USING (nb__row) ORDER BY nb__row ASC;

-- One row of metrics, on rows whose labels are known.
CREATE OR REPLACE MACRO nb_evaluate(model, source) AS TABLE
WITH nb__source AS NOT MATERIALIZED (FROM query_table(source)),
nb__model AS MATERIALIZED (FROM nb__opened(model)),
nb__plan AS MATERIALIZED (FROM nb__matched('nb__model', 'nb__source', true)),
nb__rows AS MATERIALIZED (SELECT *, row_number() OVER () AS nb__row FROM nb__source),
nb__classes AS MATERIALIZED (FROM nb__ranked('nb__model')),
nb__given AS MATERIALIZED (SELECT nb__row, label FROM nb__cells('nb__rows', 'nb__plan') WHERE place = 1),
nb__judged AS MATERIALIZED (
    SELECT
        nb__label_key(typed, actual.class) AS actual, 1 AS weight, known.class_index AS truth, nb__choice AS choice, nb__choice AS decided,
        nb__probabilities[nb__choice] AS confidence, nb__probabilities AS probabilities
    FROM nb__scored('nb__model', 'nb__rows', 'nb__plan')
    JOIN nb__given USING (nb__row)
    JOIN nb__labels('nb__model', 'nb__given', 'nb__plan') AS actual USING (label)
    LEFT JOIN nb__classes AS known USING (class)
),
nb__metrics AS (
    WITH nb__groups AS MATERIALIZED (
        SELECT
            actual, truth, (SELECT nb__label_key(label, class) FROM nb__classes WHERE class_index = decided) AS predicted,
            least(floor(confidence * 10), 9) AS bin,
            sum(weight)::DOUBLE AS n,
            sum(weight * -ln(greatest(probabilities[truth], 2.220446049250313e-16))) AS log_loss,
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
                SELECT unnest(CASE WHEN (SELECT count(*) FROM nb__classes) = 2 THEN list_distinct([(SELECT class_index FROM nb__classes ORDER BY nb__label_key(label, class) DESC LIMIT 1), CASE WHEN (SELECT count(*) FROM nb__classes) = 2 THEN 3 - 1 END]) ELSE range(1, (SELECT count(*) FROM nb__classes) + 1) END)::SMALLINT AS class_index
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
            avg(1 - outranked / nullif(members * (total - members), 0)) FILTER (labels > 1 AND ((SELECT count(*) FROM nb__classes) <> 2 OR class_index = (SELECT class_index FROM nb__classes ORDER BY nb__label_key(label, class) DESC LIMIT 1))) AS roc_auc,
            avg(average_precision) FILTER (class_index = coalesce(CASE WHEN (SELECT count(*) FROM nb__classes) = 2 THEN 3 - 1 END, class_index)) AS average_precision
        FROM nb__areas, nb__overall
    )
    SELECT
        coalesce(total, 0) AS rows,
        correct / total AS accuracy,
        majority / total AS baseline,
        (SELECT avg(recall) FROM nb__per_class WHERE n > 0) AS balanced_accuracy,
        (SELECT avg(f1) FROM nb__per_class) AS macro_f1,
        log_loss / total AS log_loss,
        brier / total / CASE WHEN (SELECT count(*) FROM nb__classes) = 2 THEN 2 ELSE 1 END AS brier_score,
    roc_auc,
        (SELECT sum(abs(hits - confidence)) FROM nb__calibration) / total AS calibration_error,
        decided / total AS coverage,
        correct / nullif(decided, 0) AS decided_accuracy,
        (SELECT list({'class': class, 'rows': n, 'precision': precision, 'recall': recall, 'f1': f1} ORDER BY class ASC) FROM nb__per_class) AS per_class,
        (SELECT list({'actual': actual, 'predicted': predicted, 'rows': n} ORDER BY actual ASC, predicted ASC NULLS LAST) FROM nb__confusion) AS confusion,
        (SELECT list({'rows': n, 'probability': confidence / n, 'accuracy': hits / n} ORDER BY bin ASC NULLS LAST) FROM nb__calibration) AS calibration,
    average_precision
    FROM nb__overall, nb__ranking
)
SELECT * REPLACE (
    list_transform(per_class, lambda c: struct_update(c, class := c.class.label)) AS per_class,
    list_transform(confusion, lambda c: struct_update(c, actual := c.actual.label, predicted := c.predicted.label)) AS confusion
)
FROM nb__metrics;

-- The model with more rows added. Its features and their bins stay as they are.
CREATE OR REPLACE MACRO nb_update(model, source) AS TABLE
WITH nb__source AS NOT MATERIALIZED (FROM query_table(source)),
nb__model AS MATERIALIZED (FROM nb__opened(model)),
nb__plan AS MATERIALIZED (FROM nb__matched('nb__model', 'nb__source', true)),
nb__numbered AS (SELECT *, 0 AS nb__row FROM nb__source),
nb__counted AS MATERIALIZED (
    SELECT 0 AS nb__row, label, place, x, cell, count(*)::DOUBLE AS n
    FROM nb__cells('nb__numbered', 'nb__plan')
    WHERE label IS NOT NULL
    GROUP BY label, place, x, cell
),
nb__classes AS MATERIALIZED (
    SELECT label, CASE WHEN typed IS NULL THEN nb__refuse('''{}'' is not in the ENUM of the model''s labels.', [label]) ELSE class END COLLATE C AS class
    FROM nb__labels('nb__model', 'nb__counted', 'nb__plan')
),
nb__statistics AS (
    SELECT position, kind, CASE WHEN bin IS NULL THEN value END AS value, bin, class, n, mean, m2, mean_rest FROM nb__model
    UNION ALL BY NAME
    SELECT position, kind, class, n FROM nb__counted JOIN nb__plan USING (place) JOIN nb__classes USING (label) WHERE kind = 'target'
    UNION ALL BY NAME
    SELECT v.position, v.kind, coalesce(level, value) AS value, bin, class, n, x AS mean, 0e0 AS m2, 0e0 AS mean_rest
    FROM nb__values('nb__counted', 'nb__plan') AS v
    JOIN nb__classes USING (label)
    LEFT JOIN (FROM nb__spellings('nb__model') JOIN nb__plan USING (position) WHERE given = 'boolean') AS s ON s.position = v.position AND spelling = value
)
FROM nb__smoothed('nb__statistics', 'nb__plan', (SELECT any_value(label) FROM nb__model), (SELECT max(alpha) FROM nb__model));
