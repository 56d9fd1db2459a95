{# A script that recreates a model. #}
{% from "data/casts.sql" import as_text %}
{% from "storage/catalog.sql" import within %}

{# `schema.table` would be ambiguous in a database that is named like the schema, so it enters it. #}
{% macro script(schema, quoted_schema, tables, writes) %}
{{ ("The naive Bayes model " ~ schema.model ~ ", exported by nbsql: its tables, then its macros.") | comment }}
-- Run it in DuckDB 1.5 or later, outside any transaction. It replaces nothing.

BEGIN;
SET VARIABLE nb__search_path = (
    SELECT CASE WHEN count(*) = 0 THEN current_setting('search_path')
        ELSE error({{ ("nbsql: The schema " ~ schema.name ~ " holds a model, or a table named like one of a model's. Drop that first.") | value }}) END
    FROM duckdb_tables()
    WHERE {{ within(none, schema.name) }} AND list_contains({{ tables | texts }}, lower(table_name)));
CREATE SCHEMA IF NOT EXISTS {{ schema.name | name }};
SET schema = {{ quoted_schema | value }};

{% for write in writes %}
{{ write }};

{% endfor %}
SET search_path = getvariable('nb__search_path');
RESET VARIABLE nb__search_path;
COMMIT;
{% endmacro %}

{% macro as_texts(relation, columns) %}
SELECT {% for column in columns %}{{ as_text(column.name | name, "ZONE" in column.type) }}{{ sep(loop, ", ") }}{% endfor %}

FROM {{ relation }}
ORDER BY ALL ASC NULLS LAST
{% endmacro %}

{% macro typed(cell, type, column) %}
{{ cell }}::{{ type }}{% if type == "VARCHAR" %} COLLATE C{% endif %} AS {{ column.name | name }}
{% endmacro %}

{% macro values(columns, types, rows) %}
(SELECT {% for column, type in zip(columns, types) %}{{ typed(column.name | name, type, column) }}{{ sep(loop, ", ") }}{% endfor %} FROM (VALUES
{% for row in rows %}
    ({{ row | map("value") | join }}){{ sep(loop) }}
{% endfor %}
) AS listed({{ columns | map(attribute="name") | map("name") | join }}))
{% endmacro %}

{# A column whose values repeat lists each once, and then each row's number among them. #}
{% macro lists(columns, types, lists) %}
(SELECT
{% for column, type, (cells, numbers) in zip(columns, types, lists) %}
{% set cell %}{% if numbers is none %}unnest({{ cells | texts }}){% else %}({{ cells | texts }})[{% if numbers %}unnest({{ numbers | integers }}){% else %}1{% endif %}]{% endif %}{% endset %}
    {{ typed(cell, type, column) }}{{ sep(loop) }}
{% endfor %}
)
{% endmacro %}
