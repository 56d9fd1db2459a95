{# The command line's own connection. #}

{% macro attach(path, name, read_only, storage_version) %}
ATTACH {{ path | value }} AS {{ name | name }}
{%- if read_only %} (READ_ONLY){% elif storage_version %} (STORAGE_VERSION {{ storage_version | value }}){% endif %};
USE {{ name | name }}.main
{% endmacro %}

{# DuckDB would print its own bar among the data on standard output. #}
{% macro measure_progress(wanted) %}
SET enable_progress_bar_print = false;
SET enable_progress_bar = {{ wanted }}
{% endmacro %}

{# Where --init left off: what it made without naming a database is found there. #}
{% macro search_path() %}
SELECT coalesce(nullif(current_setting('search_path'), ''), 'memory.main')
{% endmacro %}

{% macro search_also(path) %} SET search_path = {{ path | value }} {% endmacro %}

{% macro has_tables() %} SELECT count(*) > 0 FROM duckdb_tables() WHERE database_name = current_database() {% endmacro %}
