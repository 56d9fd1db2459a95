{# Results on their way to a file, a table or a terminal. #}

{% macro everything(table) %} SELECT * FROM {{ table }} {% endmacro %}

{% macro create_table(table, query, overwrite) %}
CREATE {% if overwrite %}OR REPLACE {% endif %}TABLE {{ table }} AS
{{ query }}
{% endmacro %}

{# `path` is a draft already, so DuckDB needs none of its own. #}
{% macro copy(query, path, format, gzip) %}
COPY (
{{ query }}
) TO {{ path | value }} (
{%- if format == "parquet" %}FORMAT parquet
{%- elif format in ("json", "jsonl") %}FORMAT json, ARRAY {{ format == "json" }}
{%- else %}FORMAT csv, HEADER true, DELIMITER {{ ("\t" if format == "tsv" else ",") | value }}
{%- endif %}
{%- if gzip %}, COMPRESSION gzip{% endif %}, USE_TMP_FILE false)
{% endmacro %}

{% macro with_changes(query, changed) %}
SELECT * REPLACE (
{% for name, expression in changed.items() %}
    {{ expression }} AS {{ name | name }}{{ sep(loop) }}
{% endfor %}
)
FROM (
{{ query }}
)
{% endmacro %}

{# A spreadsheet runs a cell that starts with = + - or @, unless an apostrophe comes first.
   Signed numbers and bare signs are common labels, and harmless. #}
{% macro never_a_formula(column) %}
{% set text %}{{ column | name }}::VARCHAR{% endset %}
CASE WHEN regexp_matches({{ text }}, '^\s*[=+@-]')
        AND NOT regexp_full_match({{ text }}, '\s*([+-]+|[+-][\d.,]+([eE][+-]?\d+)?%?)\s*')
    THEN '''' || {{ text }} ELSE {{ text }} END
{% endmacro %}

{# JSON has no NaN or infinity. #}
{% macro finite(number) %} CASE WHEN isfinite({{ number }}) THEN {{ number }} END {% endmacro %}

{# Nested values, rebuilt from changed parts. #}
{% macro each(list, item, changed) %} list_transform({{ list }}, lambda {{ item }}: {{ changed }}) {% endmacro %}

{% macro each_value(map, item, changed) %}
MAP(map_keys({{ map }}), list_transform(map_values({{ map }}), lambda {{ item }}: {{ changed }}))
{% endmacro %}

{% macro field(struct, name) %} struct_extract({{ struct }}, {{ name | value }}) {% endmacro %}

{% macro struct(original, fields) %}
CASE WHEN {{ original }} IS NOT NULL THEN struct_pack({% for name, changed in fields.items() %}{{ name | name }} := {{ changed }}{{ sep(loop, ", ") }}{% endfor %}) END
{% endmacro %}

{# A workbook's cells. It has no zones, infinities or nested values. #}
{% macro workbook_rows(query, columns, limit) %}
SELECT
{% for column in columns %}
{% set cell %}#{{ loop.index }}{% endset %}
{% if column.family == "float" %}
    {{ finite(cell) }}
{%- elif column.type == "TIMESTAMP WITH TIME ZONE" %}
    make_timestamp(epoch_us({{ cell }}))
{%- elif column.family in ("integer", "boolean", "time") %}
    {{ cell }}
{%- else %}
    {{ cell }}::VARCHAR
{%- endif %}{{ sep(loop) }}
{% endfor %}
FROM (
{{ query }}
)
LIMIT {{ limit }}
{% endmacro %}

{# `columns` holds (name, whether it keeps its type). Names may repeat, so positions are used. #}
{% macro first_rows(query, columns, limit) %}
SELECT {% for _, typed in columns %}#{{ loop.index }}{% if not typed %}::VARCHAR{% endif %}{{ sep(loop, ", ") }}{% endfor %}

FROM (
{{ query }}
)
LIMIT {{ limit }}
{% endmacro %}
