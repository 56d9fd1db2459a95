{# A macro finds tables on its caller's search path, where another file's model of the same name
   could stand in for its own. Then the caller must name the database. #}

{% from "scoring/steps.sql" import deferred %}

{% macro quoted(name) %} '"' || replace({{ name }}, '"', '""') || '"' {% endmacro %}

{% macro own(schema, table) %}
query(concat('FROM ', {{ quoted(sql("database")) }} || '.', {{ ((schema | name) ~ "." ~ table) | value }}))
{% endmacro %}

{% macro unless_ambiguous(schemas, result) %}
CASE
    WHEN database ISNULL AND (SELECT count(DISTINCT database_oid) FROM duckdb_schemas() WHERE lower(schema_name) COLLATE C IN ({% for each in schemas %}lower({{ each }}){{ sep(loop, ", ") }}{% endfor %})) > 1
    THEN error('nbsql: Several databases hold a model of this name. Say which, with database := ''name''.')
    ELSE {{ result }} END
{% endmacro %}

{% macro weighted(rows) %}
FROM query(concat('SELECT *, ', coalesce({{ quoted(sql("weight")) }}, '1'), '::DOUBLE AS nb__counts_as FROM {{ rows }}'))
{% endmacro %}

{% macro learnt_rows() %} (FROM nb__learnt_rows) {% endmacro %}

{% macro own_tables(schema, tables) %}
{% for table, name in tables.items() %}
{{ name }} AS NOT MATERIALIZED (FROM {{ own(schema, table) }}),
{% endfor %}
nb__learnt_rows AS (
    SELECT {{ unless_ambiguous([schema | value], sql("sum(CASE operation WHEN 'forget' THEN -rows ELSE rows END)")) | indent }}
    FROM {{ own(schema, "history") }}
)
{% endmacro %}

{% macro body(schema, tables, comparison) %}
WITH nb__given AS NOT MATERIALIZED (FROM query_table(nb__source)),
nb__weighted AS NOT MATERIALIZED (
    {{ weighted(sql("nb__given")) }}
),
{{ own_tables(schema, tables) }}
{{ deferred(comparison) }}
{% endmacro %}
