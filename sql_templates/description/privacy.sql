{# How few rows may stand behind a count. #}

{# No row weighs more than a feature's heaviest value, or than all the rows without a value. #}
{% macro heaviest_row(counts, features, total) %}
SELECT least(min(most), {{ total }})
FROM (
    SELECT greatest(max(n), {{ total }} - sum(n)) AS most
    FROM (SELECT feature, sum(n) AS n FROM {{ counts }} WHERE feature IN (SELECT unnest({{ features | texts }})) GROUP BY feature, value)
    GROUP BY feature
)
{% endmacro %}

{% macro of_large_classes(table, classes, too_few) %}
(FROM {{ table }} SEMI JOIN (FROM {{ classes }} WHERE n > {{ too_few }} * (1 + 1e-9)) USING (class))
{% endmacro %}

{% macro thin_features(cells, too_few) %}
{{ cells }}
SELECT DISTINCT feature FROM by_class WHERE n_class <= {{ too_few }} * (1 + 1e-9)
{% endmacro %}

{% macro values(conditionals) %} SELECT feature, list(value) FROM ({{ conditionals }}) GROUP BY feature {% endmacro %}
