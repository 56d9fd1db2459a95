{# Columns with too many levels to write into SQL. #}
{% from "data/casts.sql" import plain %}

{% macro crowded(counts, features, most) %}
SELECT feature FROM {{ counts }}
WHERE feature IN (SELECT unnest({{ features | texts }}))
GROUP BY feature
HAVING count(DISTINCT value) > {{ most }}
{% endmacro %}

{% macro counts(table, feature) %}
(SELECT value, class, n FROM {{ table }} WHERE feature = {{ feature | value }})
{% endmacro %}

{# The marks keep the two spellings apart; a lone `?` is the missing value. #}
{% macro spellings(cell) %}
['=' || {{ cell }}::VARCHAR, coalesce('~' || {{ plain(cell) }}, '?')]
{% endmacro %}

{% macro unmarked() %} nullif(value, '?')[2:] {% endmacro %}

{# A level goes by its plain spelling, unless another level shares that. #}
{% macro by_spelling(counts) %}
{% set value %}value{% endset %}
(
    WITH spelt AS (
        SELECT value, class, n, {{ plain(value) }} AS plain
        FROM {{ counts }}
    ),
    shared AS (SELECT plain FROM spelt GROUP BY plain HAVING min(value) <> max(value))
    SELECT
        CASE WHEN shared.plain IS NOT NULL THEN '=' || value ELSE coalesce('~' || spelt.plain, '?') END AS value,
        class, n
    FROM spelt LEFT JOIN shared ON spelt.plain = shared.plain
)
{% endmacro %}
