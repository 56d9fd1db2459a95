{# Questions that any relation can be asked. #}

{% macro everything(relation) %} FROM {{ relation }} {% endmacro %}
{% macro count(relation) %} SELECT count(*) FROM {{ relation }} {% endmacro %}

{# For the connections that nbsql opens itself. #}
{% macro no_progress_bar() %} SET enable_progress_bar = false {% endmacro %}

{# All threads share the scan of a stored result. The second reading makes DuckDB store it. #}
{% macro spread_over_threads(rows) %}
(WITH nb__stored AS MATERIALIZED (FROM {{ rows }}) FROM nb__stored WHERE (SELECT count(*) FROM nb__stored) > 0)
{% endmacro %}
