{# A kind for each column: first by its type and the options, then by its values. #}
{% from "kinds/edges.sql" import cuts %}
{% from "planning/profile.sql" import is_plain_number, word_count %}

{% macro asked(rules) %}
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
        WHEN role = 'target' AND given <> 'enum' AND NOT regexp_full_match(given_type, {{ rules.label_types | value }})
            THEN nb__refuse('The target ''{}'' is {}. Labels must be text, numbers, booleans or dates: cast it.', [name, given_type])
        WHEN CASE role
{% for kind in rules.kinds %}
            WHEN {{ kind.name | value }} THEN given NOT IN ({{ kind.families | sort | map("value") | join }})
{% endfor %}
            END THEN nb__refuse('''{}'' is {}, which {} cannot read.', [name, given_type, role])
        WHEN role <> 'excluded' THEN role
        WHEN reason IS NOT NULL THEN 'left out'
        WHEN given IN ('integer', 'float', 'time') THEN 'binned'
        ELSE 'categorical'
    END AS kind
FROM nb__roles;
{% endmacro %}

{% macro planned(rules) %}
{% set numbers %}(SELECT place AS index, coalesce(x, nb__parsed(cell, name, type, family)) AS x, n AS weight FROM nb__distinct JOIN nb__chosen USING (place) WHERE kind = 'binned'){% endset %}
{% set bins %}(SELECT place AS index, {{ rules.edges | length + 1 }} AS bins FROM nb__chosen){% endset %}
-- The values then tell prose and numbers from levels, show which columns are of no use, and place the edges of bins.
CREATE OR REPLACE MACRO nb__planned(nb__table, nb__features) AS TABLE
WITH nb__distinct AS MATERIALIZED (
    SELECT place, x, cell, sum(n) AS n FROM query_table(nb__table) WHERE x IS NOT NULL OR cell IS NOT NULL GROUP BY ALL
),
nb__profiles AS (
    SELECT
        place, sum(n) AS filled, count(*) AS different, max(x) - min(x) AS span,
        sum(n * {{ word_count() | indent(8) }}) / sum(n) AS words,
        bool_and({{ is_plain_number() }} OR nb__is_gap(cell)) AS all_numbers
    FROM (SELECT * REPLACE (left(cell, 300) AS cell) FROM nb__distinct WHERE cell IS NULL OR trim(cell) <> '')
    GROUP BY place
),
nb__judged AS (
    SELECT
        *,
        family = 'text' AND (words >= 5 OR different > 0.5 * filled AND words >= CASE WHEN filled >= 50 THEN 1.5 ELSE 2.5 END) AS is_prose,
        family = 'text' AND all_numbers AND different > greatest(50, 0.2 * filled) AS is_numeric,
        filled > 3 AND regexp_full_match(name, {{ rules.identifier_name | value }}) AS is_named_id,
        -- Codes, or the whole numbers of a row counter.
        filled >= {{ rules.least_rows }} AND (family = 'text' AND NOT is_numeric OR family = 'integer' AND span < 1.5 * filled) AS looks_like_id,
        CASE
            WHEN is_named OR kind = 'left out' THEN reason
            WHEN different IS NULL THEN 'empty'
            WHEN different = 1 THEN 'constant'
            WHEN family IN ('text', 'integer') AND different >= {{ rules.identifier_share }} * filled AND NOT is_prose AND (is_named_id OR looks_like_id) THEN 'identifier'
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
    {{ cuts(numbers, bins) | indent }}
)
SELECT nb__chosen.*, CASE WHEN kind = 'binned' THEN list_transform(coalesce(gaps, []), lambda gap: gap[1]) END AS edges
FROM nb__chosen LEFT JOIN nb__quantiles USING (place);
{% endmacro %}
