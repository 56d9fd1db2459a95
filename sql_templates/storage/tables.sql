{# The model's tables. docs/tables.md describes them; a change here is a new format version. #}

{% macro create(table, rows) %}
CREATE TABLE {{ table }} AS
FROM {{ rows }}
{% endmacro %}

{% macro model(row, metadata) %}
(SELECT
    {{ metadata.format_version }} AS format_version, true AS made_by_nbsql,
    {{ row.target | value }} AS target, {{ row.target_type | value }} AS target_type, {{ row.method | value }} AS method,
    {{ row.settings | value }} AS settings,
    {{ metadata.stamp | value }} AS stamp, {{ metadata.weight_tables | texts }} AS weight_tables)
{% endmacro %}

{% macro features(rows) %}
(SELECT
    unnest({{ rows | map(attribute="feature") | texts }}) AS feature,
    unnest({{ rows | map(attribute="kind") | texts }}) AS kind,
    unnest({{ rows | map(attribute="weight") | list | doubles }}) AS weight,
{% for column in ("columns", "types", "notations") %}
    unnest({{ rows | map(attribute=column) | text_lists }}) AS {{ column | name }},
{% endfor %}
    unnest({{ rows | map(attribute="settings") | texts }}) AS settings,
    unnest(range(1, {{ rows | length + 1 }})) AS position)
{% endmacro %}

{% macro left_out(rows) %}
(SELECT unnest({{ rows | map(attribute="name") | texts }}) AS name, unnest({{ rows | map(attribute="reason") | texts }}) AS reason)
{% endmacro %}

{% macro history(events) %}
(SELECT
    unnest(range(1, {{ events | length + 1 }})) AS revision,
    unnest({{ events | map(attribute="operation") | texts }}) AS operation,
    unnest({{ events | map(attribute="rows") | integers }}) AS rows,
    unnest({{ events | map(attribute="unlabelled_rows") | integers }}) AS unlabelled_rows,
    unnest({{ events | map(attribute="batch") | texts }}) AS batch,
    unnest({{ events | map(attribute="at") | texts }})::TIMESTAMP AS at_utc,
    unnest({{ events | map(attribute="checksum") | list | doubles }}) AS checksum,
    unnest({{ events | map(attribute="undone") | booleans }}) AS undone)
{% endmacro %}

{% macro classes(classes) %}
(SELECT unnest({{ classes.stored }}) AS class, unnest({{ classes.sizes | doubles }}) AS n, unnest({{ classes.priors | doubles }}) AS prior)
{% endmacro %}

{% macro create_view(view) %} CREATE VIEW {{ view }} AS FROM log_probabilities {% endmacro %}

{% macro weight_tables(schema) %} SELECT weight_tables FROM {{ schema.member("model") }} {% endmacro %}
{% macro stamp(schema) %} SELECT stamp FROM {{ schema.member("model") }} {% endmacro %}
{% macro format_version(schema) %} SELECT format_version FROM {{ schema.member("model") }} {% endmacro %}

{% macro read_metadata(schema) %}
SELECT
    (SELECT m FROM {{ schema.member("model") }} AS m),
    (SELECT list(f ORDER BY position ASC) FROM {{ schema.member("features") }} AS f),
    (SELECT list(l ORDER BY rowid ASC) FROM {{ schema.member("left_out") }} AS l),
    (SELECT list(h) FROM (
        SELECT * EXCLUDE (at_utc), at_utc::VARCHAR AS "at" FROM {{ schema.member("history") }}
    ) AS h)
{% endmacro %}

{# A lazy relation may outlive an update. The stamp makes that an error. #}
{% macro guarded(table, stamped, stamp, message) %}
(
    SELECT nb__table.*
    FROM (FROM {{ stamped }} WHERE CASE WHEN stamp = {{ stamp | value }} THEN true ELSE error({{ ("nbsql: " ~ message) | value }}) END) AS nb__stamp, {{ table }} AS nb__table
)
{% endmacro %}

{# Labels travel as text, which every label type survives. #}
{% macro to_parquet(relation, columns, path) %}
{% from "data/casts.sql" import as_text %}
COPY (SELECT *{% if "class" in columns %} REPLACE ({{ as_text(sql("class")) }} AS class){% endif %} FROM {{ relation }}) TO {{ path | value }} (FORMAT parquet)
{% endmacro %}

{% macro from_parquet(path) %} read_parquet({{ path | value }}, hive_partitioning = false) {% endmacro %}
