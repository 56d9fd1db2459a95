{# A stored model beside new rows, whose columns may differ in order, case and type. #}
{% from "data/casts.sql" import without_zeros %}
{% from "kinds/categorical.sql" import quickly_plain, with_spellings %}

{% macro matched(rules) %}
-- A model's table, checked. Here `class` is a label's text.
CREATE OR REPLACE MACRO nb__opened(nb__table) AS TABLE
WITH nb__padded AS MATERIALIZED (  -- so that any other table gets as far as the check
    FROM query_table(nb__table)
    UNION ALL BY NAME
    FROM (VALUES ({% for column in rules.layout %}NULL, {% endfor %}''))
        AS blank({{ rules.layout | join }}, nb__class)
)
SELECT
{% for column, type in rules.layout.items() %}
    try_cast({{ column }} AS {{ type }}){% if type == "VARCHAR" %} COLLATE C{% endif %} AS {{ column }},
{% endfor %}
    nb__labels[1] AS label, nb__as_text(nb__labels[1]) AS class
FROM (SELECT *, row(UNPACK(COLUMNS('^(nb__)?class$'))) AS nb__labels FROM nb__padded)  -- class, or else its padding
WHERE (
    SELECT CASE WHEN count_if(kind::VARCHAR = 'target' AND value::VARCHAR = {{ rules.format | value }}) = 1 THEN true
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
{% endmacro %}

{% macro spellings() %}
-- What ' Paris' and 'PARIS' share.
CREATE OR REPLACE MACRO nb__plain(cell) AS
{{ quickly_plain(sql("cell")) }};

-- The other spellings that stand for one level alone. CSV readers turn yes and no into true and false.
CREATE OR REPLACE MACRO nb__spellings(nb__stored) AS TABLE
WITH counts AS (SELECT DISTINCT position AS feature, value FROM query_table(nb__stored) WHERE kind = 'categorical' AND n > 0),
levels AS MATERIALIZED (
    {{ with_spellings(sql("FROM counts")) | indent }}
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
{% endmacro %}

{% macro labels() %}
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
        WHEN given = 'float' THEN {{ without_zeros(sql("label")) }}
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
{% endmacro %}
