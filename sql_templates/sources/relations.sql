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

{% macro parquet_size(patterns) %}
SELECT sum(num_rows)::BIGINT, sum(num_row_groups)::BIGINT FROM parquet_file_metadata({{ patterns | value }})
{% endmacro %}

{# With hive partitioning, a folder named y=spam would overwrite the column y. #}
{% macro parquet(paths, with_path) %}
read_parquet({{ paths | value }}, hive_partitioning = false
    {%- if with_path %}, filename = 'nb__path'{% endif %}
    {%- if paths | length > 1 %}, union_by_name = true{% endif %})
{% endmacro %}

{# `folders` maps each column to its value in each of the paths. #}
{% macro partitioned(relation, paths, folders) %}
(
SELECT * EXCLUDE (nb__path)
{%- for name, values in folders.items() %},
    nullif(nullif(({{ values | texts }})[list_position({{ paths | texts }}, nb__path COLLATE C)], ''), '__HIVE_DEFAULT_PARTITION__') AS {{ name | name }}
{%- endfor %}

FROM {{ relation }}
)
{% endmacro %}

{% macro json(paths, is_gzip, record_limit) %}
read_json_objects(
    {{ paths | value }}, format = 'auto', compression = {{ ("gzip" if is_gzip else "uncompressed") | value }},
    maximum_object_size = {{ record_limit }}, hive_partitioning = false, filename = 'nb__path'
)
{% endmacro %}

{% macro json_list(records, pointer) %}
(SELECT unnest(json_extract(json, {{ pointer | value }})::JSON[]) AS json, nb__path FROM {{ records }})
{% endmacro %}

{# Each structure, the fullest first; its records; and whether they hold a number beyond BIGINT. #}
{% macro structures(records) %}
SELECT structure, count(*), bool_or(regexp_matches(json, '[:\[,]\s*-?(\d{20}|9\d{18})'))
FROM (SELECT json, json_structure(json)::VARCHAR COLLATE C AS structure FROM {{ records }})
GROUP BY structure
ORDER BY strlen(structure) DESC, structure ASC
{% endmacro %}

{% macro json_fields(records, pointers, columns) %}
(
SELECT nb__path
{%- for name, type in columns %},
    nb__fields[{{ loop.index }}]{% if "[" in type %}::JSON{% endif %}::{{ type }} AS {{ name | name }}
{%- endfor %}

FROM (SELECT nb__path, json_extract_string(json, {{ pointers | value }}) AS nb__fields FROM {{ records }})
)
{% endmacro %}

{# Nothing is guessed and nothing forgiven. In a file of one column, "" is a row and a blank line is none.
   Between tabs, a cell of whole lines may be two stray quotes, which tidying tells apart. #}
{% macro csv(paths, names, delimiter, line_limit, is_gzip, in_place, no_header) %}
SELECT * FROM read_csv(
    {{ paths | value }},
    auto_detect = false, header = {{ not (no_header and in_place) }}, delim = {{ delimiter | value }}, quote = '"', escape = '"',
    compression = {{ ("gzip" if is_gzip else "none") | value }}, max_line_size = {{ line_limit }},
    allow_quoted_nulls = {{ names | length > 1 }}, hive_partitioning = false, filename = 'nb__path',
    columns = {
    {%- for name in names %}{{ name | value }}: 'VARCHAR'{{ sep(loop, ", ") }}{% endfor -%}
    }
)
{% if in_place and delimiter == "\t" %}
WHERE CASE WHEN {% for name in names %}contains({{ name | name }}, chr(9)) AND contains({{ name | name }}, chr(10)){{ sep(loop, " OR ") }}{% endfor %}

    THEN error('nbsql: A quote runs over several lines of the file. Give --scan-all (in Python, scan_all=True).') ELSE true END
{% endif %}
{% endmacro %}

{# Spreadsheets save an empty row as bare delimiters. #}
{% macro filled_rows(scans, names) %}
(
SELECT * FROM ({{ scans | join("\nUNION ALL BY NAME\n") }})
WHERE coalesce({{ names | map("name") | join }}) IS NOT NULL
)
{% endmacro %}
