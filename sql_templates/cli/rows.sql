{# Rows made from the command line's own values. #}

{# `columns` maps each name to its texts. An empty one is NULL. #}
{% macro from_columns(columns) %}
SELECT
{% for name, cells in columns.items() %}
    nullif(unnest({{ cells | texts }}), '') AS {{ name | name }}{{ sep(loop) }}
{% endfor %}
{% endmacro %}
