{# Statistics in Parquet. Labels travel as text, which every label type survives. #}

{% macro write(relation, path, label_type) %}
COPY (SELECT *{% if label_type %} REPLACE (class::VARCHAR AS class){% endif %} FROM {{ relation }}) TO {{ path | value }} (FORMAT parquet)
{% endmacro %}

{% macro read(path, label_type) %}
SELECT *{% if label_type %} REPLACE (class::{{ label_type }} AS class){% endif %} FROM read_parquet({{ path | value }}, hive_partitioning = false)
{% endmacro %}
