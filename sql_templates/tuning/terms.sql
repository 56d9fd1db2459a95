{# The terms of the sample's texts, as hashes. #}
{% from "sql/relations.sql" import spread_over_threads %}
{% from "kinds/bag.sql" import unpacked %}

{% macro hashed(bag, rows) %}
SELECT nb__row AS row, hash(value) AS term
FROM {{ unpacked(bag, spread_over_threads(rows), ["nb__row"], false) }}
{% endmacro %}
