{# A prediction query's columns, reshaped. #}

{% macro flattened(relation, outputs, flat) %}
SELECT
    * EXCLUDE ({{ outputs | map("name") | join }}),
{% for name, expression in flat.items() %}
    {{ expression }} AS {{ name | name }}{{ sep(loop) }}
{% endfor %}
FROM {{ relation }}
{% endmacro %}

{% macro map_value(column, number) %} map_values({{ column | name }})[{{ number }}] {% endmacro %}

{% macro ranked(column, rank, field) %} {{ column | name }}[{{ rank }}][{{ field | value }}] {% endmacro %}

{# plan=basic (+1.20); age=41 (+0.35) #}
{% macro reasons_text(column) %}
nullif(array_to_string(list_transform({{ column | name }}, lambda nb__reason:
        printf('%s=%s (%+.2f)', nb__reason.feature, coalesce(nb__reason.value, '(missing)'), nb__reason.evidence)), '; '), '')
{% endmacro %}

{# (top classes, reasons, against, the kept columns as text) #}
{% macro explained(relation, prefix, kept) %}
SELECT
    {{ (prefix ~ "top_classes") | name }}, {{ (prefix ~ "reasons") | name }}, {{ (prefix ~ "against") | name }}
    {%- for name in kept %}, {{ name | name }}::VARCHAR{% endfor %}

FROM {{ relation }}
{% endmacro %}
