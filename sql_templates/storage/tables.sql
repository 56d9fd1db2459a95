{# The model's tables. docs/tables.md describes them; a change here is a new format version. #}

{% macro write_record(home, record, version, settings, kind_settings) %}
{% set plan = record.plan %}
CREATE TABLE {{ home.member("model") }} AS
SELECT
    {{ version }} AS format_version,
    true AS made_by_nbsql,
    {{ plan.target.name | value }} AS target,
    {{ plan.target.type | value }} AS target_type,
    {{ plan.method | value }} AS method,
    {{ settings | value }} AS settings,
    {{ record.stamp | value }} AS stamp,
    {{ record.weight_tables | texts }} AS weight_tables;

CREATE TABLE {{ home.member("features") }} AS
SELECT
    unnest({{ plan.features | map(attribute="name") | texts }}) AS feature,
    unnest({{ plan.features | map(attribute="kind.name") | texts }}) AS kind,
    unnest({{ plan.features | map(attribute="weight") | list | doubles }}) AS weight,
    unnest({{ column_lists(plan.features, "name") }}) AS columns,
    unnest({{ column_lists(plan.features, "type") }}) AS types,
    unnest({{ kind_settings | texts }}) AS settings,
    unnest(range(1, {{ plan.features | length + 1 }})) AS position;

CREATE TABLE {{ home.member("left_out") }} AS
SELECT unnest({{ plan.left_out.keys() | texts }}) AS name, unnest({{ plan.left_out.values() | texts }}) AS reason;

CREATE TABLE {{ home.member("history") }} AS
SELECT
    unnest(range(1, {{ record.history | length + 1 }})) AS revision,
    unnest({{ record.history | map(attribute="operation") | texts }}) AS operation,
    unnest({{ record.history | map(attribute="rows") | integers }}) AS rows,
    unnest({{ record.history | map(attribute="unlabelled_rows") | integers }}) AS unlabelled_rows,
    nullif(unnest({{ record.history | map(attribute="batch") | map("default", "", true) | texts }}), '') AS batch,
    unnest({{ record.history | map(attribute="at") | texts }})::TIMESTAMP AS at_utc
{% endmacro %}

{% macro column_lists(features, attribute) %}
[{% for feature in features %}{{ feature.columns | map(attribute=attribute) | texts }}, {% endfor %}]::VARCHAR[][]
{% endmacro %}

{% macro write_statistics(home, statistics, classes) %}
CREATE TABLE {{ home.member("classes") }} AS
SELECT unnest({{ classes.stored }}) AS class, unnest({{ classes.sizes | doubles }}) AS n, unnest({{ classes.priors | doubles }}) AS prior;

CREATE TABLE {{ home.member("counts") }} AS
SELECT feature::VARCHAR AS feature, value::VARCHAR AS value, class::{{ classes.stored_type }} AS class, n::DOUBLE AS n
FROM {{ statistics.counts }};

CREATE TABLE {{ home.member("moments") }} AS
SELECT feature, class::{{ classes.stored_type }} AS class, n, mean, m2, mean_rest, peak_m2 FROM {{ statistics.moments }};

CREATE TABLE {{ home.member("idf") }} AS
SELECT feature, value, idf FROM {{ statistics.idf }}
{% endmacro %}

{% macro write_weights(table, query) %}
CREATE TABLE {{ table }} AS
{{ query }}
{% endmacro %}

{% macro weight_tables(home) %} SELECT weight_tables FROM {{ home.member("model") }} {% endmacro %}
{% macro stamp(home) %} SELECT stamp FROM {{ home.member("model") }} {% endmacro %}
{% macro format_version(home) %} SELECT format_version FROM {{ home.member("model") }} {% endmacro %}

{% macro read_record(home) %}
SELECT
    (SELECT m FROM {{ home.member("model") }} AS m),
    (SELECT list(f ORDER BY position ASC) FROM {{ home.member("features") }} AS f),
    (SELECT list(l ORDER BY rowid ASC) FROM {{ home.member("left_out") }} AS l),
    (
        SELECT list({'operation': operation, 'rows': rows, 'unlabelled_rows': unlabelled_rows, 'batch': batch, 'at': at_utc::VARCHAR} ORDER BY revision ASC)
        FROM {{ home.member("history") }}
    )
{% endmacro %}

{# A macro finds tables through its caller's search path, where another model may have the same
   name; and a lazy relation may outlive an update. The stamp makes either an error. #}
{% macro guarded(table, model, stamp, message) %}
(
        FROM {{ table }}
        WHERE (SELECT CASE WHEN stamp = {{ stamp | value }} THEN true ELSE error({{ ("nbsql: " ~ message) | value }}) END FROM {{ model }})
    )
{% endmacro %}
