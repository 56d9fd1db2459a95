{# A quick look at new rows. #}

{% macro first(rows, count) %} (FROM {{ rows }} LIMIT {{ count }}) {% endmacro %}
{% macro drawn(rows, count) %} (FROM {{ rows }} USING SAMPLE {{ count }} ROWS (reservoir, 1)) {% endmacro %}

{% macro strange(drift) %}
SELECT feature, unseen, out_of_range FROM ({{ drift }}) WHERE drifted AND unseen + out_of_range > 0.5
{% endmacro %}

{# What the stored macro reads. It finds tables on its caller's search path, where another file's
   model of the same name could stand in for its own; then the caller must name the database. #}
{% macro quoted(name) %} '"' || replace({{ name }}, '"', '""') || '"' {% endmacro %}

{% macro own_table(schema, table) %}
query(concat('FROM ', {{ quoted(sql("database")) }} || '.', {{ ((schema.name | name) ~ "." ~ table) | value }}))
{% endmacro %}

{% macro learnt_rows(schema) %}
(
            SELECT CASE WHEN database ISNULL AND (SELECT count(*) FROM duckdb_schemas() WHERE lower(schema_name) COLLATE C = lower({{ schema.name | value }})) > 1
                THEN error('nbsql: Several databases hold a model of this name. Say which, with database := ''name''.')
                ELSE sum(CASE operation WHEN 'forget' THEN -rows ELSE rows END) END
            FROM {{ own_table(schema, "history") }}
        )
{% endmacro %}

{% macro weighted_source() %}
query(concat('SELECT *, ', coalesce({{ quoted(sql("weight")) }}, '1'), '::DOUBLE AS nb__counts_as FROM query_table(''', replace(nb__source, '''', ''''''), ''')'))
{% endmacro %}
