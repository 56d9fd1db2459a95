{# Parts of a source, and rows made from the command line's own values. #}

{% macro first(relation, count) %} (SELECT * FROM {{ relation }} LIMIT {{ count }}) {% endmacro %}

{% macro where(relation, condition) %} (SELECT * FROM {{ relation }} WHERE {{ condition }}) {% endmacro %}

{% macro is_null(value) %} ({{ value }}) IS NULL {% endmacro %}

{% macro any_row(relation) %} SELECT true FROM {{ relation }} LIMIT 1 {% endmacro %}

{% macro one_row(values) %}
(SELECT {% for name, text in values.items() %}{{ (text or none) | value }}::VARCHAR AS {{ name | name }}{{ sep(loop, ", ") }}{% endfor %})
{% endmacro %}

{# A list is typed as [a, b] and a map as {a=1}. Every other reading parses text itself. #}
{% macro as_family(text, family) %}
{{ text }}::{% if family == "list" %}VARCHAR[]{% elif family == "map" %}MAP(VARCHAR, VARCHAR){% else %}VARCHAR{% endif %}
{% endmacro %}

{# `columns` maps each name to its texts. An empty one is NULL. #}
{% macro from_columns(columns) %}
SELECT
{% for name, cells in columns.items() %}
    nullif(unnest({{ cells | texts }}), '') AS {{ name | name }}{{ sep(loop) }}
{% endfor %}
{% endmacro %}
