{# Finding and removing what nbsql made, and nothing else. #}

{% macro current_database() %} SELECT current_database() {% endmacro %}

{% macro within(database, schema=none) %}
lower(database_name) = lower({% if database %}{{ database | value }}{% else %}current_database(){% endif %})
{%- if schema %} AND lower(schema_name) = lower({{ schema | value }}){% endif %}
{% endmacro %}

{% macro model_schemas(database, prefix) %}
SELECT schema_name FROM duckdb_tables()
WHERE {{ within(database) }} AND starts_with(lower(schema_name), {{ prefix | value }})
    AND table_name = 'model' AND contains(sql, '(format_version ') AND contains(sql, ' made_by_nbsql ')
ORDER BY schema_name ASC
{% endmacro %}

{% macro has_schema(home) %}
SELECT count(*) > 0 FROM duckdb_schemas() WHERE {{ within(home.database, home.schema) }}
{% endmacro %}

{% macro is_read_only(home) %}
SELECT readonly FROM duckdb_databases() WHERE {{ within(home.database) }}
{% endmacro %}

{% macro members(home) %}
{% for listing, name in [("tables", "table"), ("views", "view"), ("functions", "function"), ("sequences", "sequence"), ("types", "type")] %}
SELECT lower({{ (name ~ "_name") | name }}) FROM {{ ("duckdb_" ~ listing) | name }}() WHERE {{ within(home.database, home.schema) }}
{{ sep(loop, "UNION ALL") }}
{% endfor %}
{% endmacro %}

{% macro class_sizes(classes) %} (SELECT class, n FROM {{ classes }}) {% endmacro %}

{% macro create_schema(home) %} CREATE SCHEMA IF NOT EXISTS {{ home.database | name }}.{{ home.schema | name }} {% endmacro %}
{% macro drop_schema(home) %} DROP SCHEMA {{ home.database | name }}.{{ home.schema | name }} {% endmacro %}

{# The model's own table goes first, so that two writers collide before either does more. #}
{% macro drop_members(home, tables, scalar_macros, table_macros) %}
{% for table in tables %}
DROP TABLE IF EXISTS {{ home.member(table) }};
{% endfor %}
{% for macro in scalar_macros %}
DROP MACRO IF EXISTS {{ home.member(macro) }};
{% endfor %}
{% for macro in table_macros %}
DROP MACRO TABLE IF EXISTS {{ home.member(macro) }};
{% endfor %}
{% endmacro %}
