{# Each class's score, in SQL that PostgreSQL and SQLite run alike. #}
{% from "kinds/bag.sql" import tfidf %}

{% macro place(offset, index) %} {{ offset }} + {{ index }} {% endmacro %}
{% macro element(array, place, amount) %} {% if amount %}{{ amount }} * {% endif %}{{ array }}[{{ place }}] {% endmacro %}
{% macro joined(alias, column, amount) %} {% if amount %}{{ amount }} * {% endif %}{{ alias | name }}.{{ column }} {% endmacro %}
{% macro join_value(table, alias, place) %} LEFT JOIN {{ table }} AS {{ alias | name }} ON {{ alias | name }}.id = {{ place }} {% endmacro %}

{# Unknown terms drop out. A class that does not list a term has its default. #}
{% macro join_sums(bag, join_term, defaults, alias) %}
CROSS JOIN (
    SELECT
{% for column, default in defaults.items() %}
        coalesce(sum(amount * coalesce({{ column }}, {{ default }})){% if bag.scaled %} / sqrt(sum(amount * amount)){% endif %}, 0) AS {{ column }}{{ sep(loop) }}
{% endfor %}
    FROM (
        SELECT {{ tfidf() if bag.tfidf else sql("amount") }} AS amount, known.*
        FROM (
            SELECT value, {% if bag.distinct %}CAST(1 AS double precision){% else %}sum(amount){% endif %} AS amount
            FROM (
                {{ bag.terms | indent(16) }}
            ) AS terms
            GROUP BY value
        ) AS terms
        {{ join_term }}
    ) AS found
) AS {{ alias | name }}
{% endmacro %}

{% macro log_prior(prior, impossible) %}
{% if prior %}ln(CAST({{ prior }} AS double precision)){% else %}CAST({{ impossible }} AS double precision){% endif %}
{% endmacro %}

{% macro score(so_far, weights, addends) %}
{{ so_far }}
{% for weight, addend in zip(weights, addends) %}
    + {% if weight %}{{ weight }} * {% endif %}{{ addend }}
{% endfor %}
{% endmacro %}

{# As in scoring/decision.sql, but PostgreSQL's exp raises an error rather than underflow. #}
{% macro unnormalised(score, top) %}
CASE WHEN {{ top }} NOT BETWEEN -1e150 AND 1e300 THEN NULL WHEN {{ score }} - {{ top }} < -700 THEN 0 ELSE exp({{ score }} - {{ top }} + 2048 - 2048) END
{% endmacro %}
