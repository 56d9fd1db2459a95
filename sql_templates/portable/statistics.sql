{# Statistics from a portable file. Nothing here raises, so an open transaction survives. #}

{% macro read(path, columns, label_type) %}
SELECT
{% for column in columns %}
    {% if column == "class" %}
    try_cast(class AS {{ label_type }})
    {%- elif column in ("feature", "value") %}
    {{ column | name }}::VARCHAR
    {%- else %}
    try_cast({{ column | name }} AS DOUBLE)
    {%- endif %} AS {{ column | name }},
{% endfor %}
FROM read_parquet({{ path | value }}, hive_partitioning = false)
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

{% macro size(table) %} SELECT count(*) FROM {{ table }} {% endmacro %}
