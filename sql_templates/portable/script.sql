{# A script that recreates a model. Names stay out of its comments, which cannot quote them. #}
{% from "storage/catalog.sql" import within %}

{% macro script(home, quoted_schema, tables, contents, writes) %}
-- A naive Bayes model exported by nbsql: its tables and its macros.
-- Run it in DuckDB 1.5 or later, outside any transaction. It replaces nothing.

BEGIN;

SELECT error({{ ("nbsql: The schema " ~ home.schema ~ " holds a model, or a table named like one of a model's. Drop that first.") | value }})
FROM duckdb_tables()
WHERE {{ within(none, home.schema) }} AND list_contains({{ tables | texts }}, lower(table_name));

{% for table, rows in contents.items() %}
CREATE TEMPORARY TABLE {{ table }} AS
{{ rows }};

{% endfor %}
CREATE SCHEMA IF NOT EXISTS {{ home.schema | name }};
SET VARIABLE nb__search_path = current_setting('search_path');
SET schema = {{ quoted_schema | value }};

{% for write in writes %}
{{ write }};

{% endfor %}
SET search_path = getvariable('nb__search_path');
RESET VARIABLE nb__search_path;
{% for table in contents %}
DROP TABLE {{ table }};
{% endfor %}

COMMIT;
{% endmacro %}

{% macro everything(table) %} SELECT * FROM {{ table }} {% endmacro %}

{# Each column as the text of a list, which DuckDB parses far faster than rows of VALUES.
   A double's text is the shortest that reads back as the same double. #}
{% macro as_lists(table, columns) %}
SELECT
{% for column in columns %}
    concat('[', string_agg(
        coalesce('"' || replace(replace({{ column | name }}::VARCHAR, '\', '\\'), '"', '\"') || '"', 'NULL'),
        ',' ORDER BY rowid ASC), ']'),
{% endfor %}
FROM {{ table }}
{% endmacro %}

{% macro from_lists(columns, lists, label_type) %}
SELECT
{% for column, list in zip(columns, lists) %}
    unnest({{ list | value }}::VARCHAR[])
    {%- if column == "class" %}::{{ label_type }}{% elif column not in ("feature", "value") %}::DOUBLE{% endif %} AS {{ column | name }}{{ sep(loop) }}
{% endfor %}
{% endmacro %}
