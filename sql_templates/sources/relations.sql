{# What follows FROM for each kind of source. #}

{% macro everything(relation) %} SELECT * FROM {{ relation }} {% endmacro %}
{% macro any_foreign_database() %} SELECT bool_or(type <> 'duckdb') FROM duckdb_databases() {% endmacro %}
{% macro segments(table) %} SELECT true FROM pragma_storage_info({{ table | value }}) LIMIT 1 {% endmacro %}
{% macro last_row(table) %} SELECT count(*), max(rowid) FROM {{ table }} {% endmacro %}

{# Rows are numbered as they are stored, even where the connection need not return them so. #}
{% macro in_order(relation) %} (SELECT * FROM {{ relation }} ORDER BY row_number() OVER () ASC) {% endmacro %}

{# The parenthesis has its own line because the query may end in a comment. #}
{% macro subquery(query) %}
(
{{ query }}
)
{% endmacro %}

{# With hive partitioning, a folder named y=spam would overwrite the column y. #}
{% macro parquet(paths) %}
read_parquet({{ paths | value }}, hive_partitioning = false
    {%- if paths | length > 1 %}, union_by_name = true{% endif %})
{% endmacro %}

{# Without `types`, every record is read to find them. #}
{% macro json(paths, compression, types) %}
read_json(
    {{ paths | value }},
    compression = {{ (compression if compression == "gzip" else "uncompressed") | value }},
    records = true, hive_partitioning = false,
{% if types %}
    format = 'auto', columns = {
    {%- for name, type in types.items() %}{{ name | value }}: {{ type | value }}{{ sep(loop, ", ") }}{% endfor -%}
    }
{% else %}
    sample_size = -1, union_by_name = true, map_inference_threshold = -1, field_appearance_threshold = 0
{% endif %}
)
{% endmacro %}

{# Nothing is guessed and nothing forgiven. In a file of one column, "" is a row and a blank line is none. #}
{% macro csv(paths, names, delimiter, line_limit, compression) %}
read_csv(
    {{ paths | value }},
    auto_detect = false, header = true, delim = {{ delimiter | value }}, quote = '"', escape = '"',
    compression = {{ compression | value }}, max_line_size = {{ line_limit }},
    allow_quoted_nulls = {{ names | length > 1 }}, hive_partitioning = false,
    columns = {
    {%- for name in names %}{{ name | value }}: 'VARCHAR'{{ sep(loop, ", ") }}{% endfor -%}
    }
)
{% endmacro %}

{# Spreadsheets save an empty row as bare delimiters. #}
{% macro filled_rows(scans, names) %}
(
SELECT * FROM (
{% for scan in scans %}
SELECT * FROM {{ scan }}{{ sep(loop, " UNION ALL BY NAME") }}
{% endfor %}
)
WHERE coalesce({{ names | map("name") | join }}) IS NOT NULL
)
{% endmacro %}

{% macro converted(relation, names, readings) %}
(
SELECT
{% for name in names %}
    {% if name in readings %}{{ readings[name] }} AS {% endif %}{{ name | name }}{{ sep(loop) }}
{% endfor %}
FROM {{ relation }}
)
{% endmacro %}
