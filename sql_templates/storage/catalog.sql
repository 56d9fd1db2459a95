{# Finding and removing what nbsql made, and nothing else. #}

{% macro current_database() %} SELECT current_database() {% endmacro %}

{% macro within(database, schema=none) %}
lower(database_name) COLLATE C = lower({% if database %}{{ database | value }}{% else %}current_database(){% endif %})
{%- if schema %} AND lower(schema_name) COLLATE C = lower({{ schema | value }}){% endif %}
{% endmacro %}

{% macro model_schemas(database, prefix) %}
SELECT schema_name FROM duckdb_tables()
WHERE {{ within(database) }} AND starts_with(lower(schema_name) COLLATE C, {{ prefix | value }})
    AND table_name = 'model' AND contains(sql, '(format_version ') AND contains(sql, ' made_by_nbsql ')
ORDER BY schema_name COLLATE C ASC
{% endmacro %}

{% macro has_schema(schema) %}
SELECT count(*) > 0 FROM duckdb_schemas() WHERE {{ within(schema.database, schema.name) }}
{% endmacro %}

{% macro is_read_only(schema) %}
SELECT readonly FROM duckdb_databases() WHERE {{ within(schema.database) }}
{% endmacro %}

{% macro members(schema) %}
{% for listing, name in [("tables", "table"), ("views", "view"), ("functions", "function"), ("sequences", "sequence"), ("types", "type")] %}
SELECT lower({{ (name ~ "_name") | name }}) FROM {{ ("duckdb_" ~ listing) | name }}() WHERE {{ within(schema.database, schema.name) }}
{{ sep(loop, "UNION ALL") }}
{% endfor %}
{% endmacro %}

{% macro create_schema(schema) %} CREATE SCHEMA IF NOT EXISTS {{ schema.database | name }}.{{ schema.name | name }} {% endmacro %}
{% macro drop_schema(schema) %} DROP SCHEMA {{ schema.database | name }}.{{ schema.name | name }} {% endmacro %}

{# The model's own table goes first, so that two writers collide before either does more. #}
{% macro drop_members(schema, tables, views, scalar_macros, table_macros) %}
{% for table in tables %}
DROP TABLE IF EXISTS {{ schema.member(table) }};
{% endfor %}
{% for view in views %}
DROP VIEW IF EXISTS {{ schema.member(view) }};
{% endfor %}
{% for macro in scalar_macros %}
DROP MACRO IF EXISTS {{ schema.member(macro) }};
{% endfor %}
{% for macro in table_macros %}
DROP MACRO TABLE IF EXISTS {{ schema.member(macro) }};
{% endfor %}
{% endmacro %}
