{# Statistics from a portable file. Nothing here raises, so an open transaction survives. #}

{% macro declared_bytes(path) %}
SELECT coalesce(greatest(sum(total_uncompressed_size), 8 * sum(num_values)), 0) FROM parquet_metadata({{ path | value }})
{% endmacro %}

{# A dictionary can repeat one long text in every row. #}
{% macro bytes(table, columns, most) %}
SELECT coalesce(sum(0{% for column in columns %} + coalesce({% if column in ("feature", "value", "class") %}strlen({{ column | name }}::VARCHAR){% else %}8{% endif %}, 0){% endfor %}), 0)
FROM (FROM {{ table }} LIMIT {{ most // 8 }})
{% endmacro %}

{# The first thing wrong with a table, in words, or NULL. #}
{% macro fault(table, keys, numbers, classes, features) %}
SELECT CASE
{% for number in numbers %}
    WHEN bool_or({{ number | name }} IS NULL OR NOT isfinite({{ number | name }})) THEN 'a number that is missing or not finite'
    {% if number in ("n", "m2") %}
    WHEN min({{ number | name }}) < 0 THEN 'a negative count'
    {% endif %}
{% endfor %}
{% if "class" in keys %}
    WHEN bool_or(class IS NULL OR class NOT IN (SELECT class FROM {{ classes }})) THEN 'a label that is not a class'
{% endif %}
{% if "feature" in keys %}
    WHEN bool_or(feature IS NULL OR feature NOT IN (SELECT unnest({{ features | texts }}))) THEN 'an unknown feature'
{% endif %}
    WHEN count(*) > (SELECT count(*) FROM (SELECT DISTINCT {{ keys | map("name") | join }} FROM {{ table }})) THEN 'a row twice'
END
FROM {{ table }}
{% endmacro %}
