{# A database copied into a fresh file. #}

{% macro everything() %}
{% for listing, name in [("tables", "table"), ("views", "view"), ("functions", "function"), ("sequences", "sequence"), ("types", "type")] %}
SELECT schema_name, {{ (name ~ "_name") | name }} FROM {{ ("duckdb_" ~ listing) | name }}()
WHERE database_name = current_database(){% if listing != "sequences" %} AND NOT internal{% endif %}

{{ sep(loop, "UNION ALL") }}
{% endfor %}
{% endmacro %}

{% macro attach(path) %} ATTACH {{ path | value }} AS worn (READ_ONLY); USE worn {% endmacro %}

{% macro storage() %}
SELECT regexp_extract(tags['storage_version'], 'v[\d.]+'), block_size
FROM duckdb_databases() JOIN pragma_database_size() USING (database_name)
WHERE database_name = 'worn'
{% endmacro %}

{% macro copy(path, storage_version, block_size) %}
ATTACH {{ path | value }} AS fresh (STORAGE_VERSION {{ storage_version | value }}, BLOCK_SIZE {{ block_size }});
COPY FROM DATABASE worn TO fresh;
CHECKPOINT fresh;
DETACH fresh
{% endmacro %}
