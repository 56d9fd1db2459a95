{# The scoring query as `to_sql` gives it. #}

{% macro headed(model, target, query) %}
{{ ("The naive Bayes model " ~ model ~ ", which predicts " ~ target) | comment }}
{{ query }}
{% endmacro %}

{% macro csv(path, columns) %}
read_csv({{ path | value }}, header = true, columns = {
{%- for column in columns %}{{ column.name | value }}: {{ column.type | value }}{{ sep(loop, ", ") }}{% endfor -%}
})
{% endmacro %}

{% macro digest(relation) %}
(SELECT bit_xor(hash(nb__each)) FROM (SELECT row_number() OVER (), * FROM {{ relation }}) AS nb__each)
{% endmacro %}

{% macro are_same(first, second) %} SELECT {{ digest(first) }} = {{ digest(second) }} {% endmacro %}
