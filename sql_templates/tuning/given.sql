{# Held-out contributions of the kinds that the user chose. #}

{% macro judged(relation, rows) %} (FROM {{ relation }} WHERE nb__row < {{ rows }}) {% endmacro %}

{# Positions count from 0, as NumPy does. #}
{% macro positioned(contributions, features, classes) %}
SELECT list_position({{ features | texts }}, feature COLLATE C) - 1 AS feature_index, class_index - 1 AS class_index, row, sum(contribution) AS contribution
FROM ({{ contributions }}) AS contributions(row, feature, class, contribution)
JOIN {{ classes }} USING (class)
WHERE feature_index IS NOT NULL AND contribution IS NOT NULL
GROUP BY ALL
{% endmacro %}
