{# Event models for terms. The multinomial one is `lidstone` in likelihood.sql. #}
{% from "kinds/likelihood.sql" import lidstone %}

{% macro counts(table, feature, min_count=1) %}
(
    SELECT value, class, n FROM {{ table }}
    WHERE feature = {{ feature | value }} AND value IS NOT NULL
{% if min_count > 1 %}
    QUALIFY sum(n) OVER (PARTITION BY value) >= {{ min_count }}
{% endif %}
)
{% endmacro %}

{# Complement: minus the log-probability of the term in all the other classes. #}
{% macro complement(cell, options, log_of_zero) %}
{% set elsewhere %}greatest({{ cell.n_value }} - {{ cell.n }}, 0){% endset %}
{% set all_elsewhere %}({{ cell.n_all }} - {{ cell.n_class }}){% endset %}
(-({{ lidstone(cell._replace(n=elsewhere, n_class=all_elsewhere), options, log_of_zero) }}))
{% endmacro %}

{# Bernoulli: a term has two levels, present and absent, over the class's documents. #}
{% macro either(cell, n, options, log_of_zero) %}
{{ lidstone(cell._replace(n=n, n_class=cell.documents, k=2), options.over_two_levels(), log_of_zero) }}
{% endmacro %}

{% macro absent(cell, options, log_of_zero) %}
{% set without %}greatest({{ cell.documents }} - {{ cell.n }}, 0){% endset %}
{{ either(cell, without, options, log_of_zero) }}
{% endmacro %}

{% macro log_odds(cell, options, log_of_zero) %}
({{ either(cell, cell.n, options, log_of_zero) }} - {{ absent(cell, options, log_of_zero) }})
{% endmacro %}

{% macro with_document() %} CASE WHEN bag IS NOT NULL THEN list_append(bag, NULL) END {% endmacro %}

{% macro documents(table, feature) %}
(SELECT class, n FROM {{ table }} WHERE feature = {{ feature | value }} AND value IS NULL)
{% endmacro %}

{# Lists and maps as bags. #}
{% macro items(list) %} list_filter({{ list }}, lambda item: item IS NOT NULL) {% endmacro %}
{% macro distinct() %} list_distinct(bag) {% endmacro %}
{% macro keys() %} list_transform(bag, lambda entry: entry.key) {% endmacro %}
{% macro amounts() %} list_transform(bag, lambda entry: entry.value) {% endmacro %}

{% macro entries(map, column) %}
list_filter({{ map }}, lambda entry: CASE
            WHEN entry.value < 0 AND isfinite(entry.value)
            THEN error({{ ("nbsql: Column '" ~ column ~ "' is counted, so it cannot hold the negative value ") | value }} || entry.value)
            ELSE entry.value > 0 AND isfinite(entry.value) END)
{% endmacro %}
