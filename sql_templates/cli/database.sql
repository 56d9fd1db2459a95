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
