{# Transactions and scratch tables. #}

{# Unlike txid_current(), this also works while the database in use is PostgreSQL or SQLite. #}
{% macro transaction_id() %} SELECT current_transaction_id() {% endmacro %}

{% macro begin() %} BEGIN {% endmacro %}
{% macro commit() %} COMMIT {% endmacro %}
{% macro rollback() %} ROLLBACK {% endmacro %}

{# DuckDB has no savepoints. A failed statement is the way to doom someone else's transaction. #}
{% macro abort() %} SELECT error('a write stopped halfway') {% endmacro %}

{% macro setting(name) %} SELECT current_setting({{ name | value }}) {% endmacro %}

{% macro create_scratch(table, query) %}
CREATE TEMP TABLE {{ table }} AS
{{ query }}
{% endmacro %}

{% macro drop_tables(tables) %}
{% for table in tables %}
DROP TABLE IF EXISTS {{ table }}{{ sep(loop, ";") }}
{% endfor %}
{% endmacro %}
