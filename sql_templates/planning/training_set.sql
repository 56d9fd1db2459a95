{# A source as weighted rows: see data/rows.py. #}

{% macro rows(relation, position, columns, label, weight) %}
(
    SELECT
        {{ label }} AS nb__class, {{ weight }} AS nb__weight,
{% if position %}
        {{ position }} AS nb__row,
{% endif %}
        {% for name, value in columns.items() %}{{ value }}{% if value != name | name %} AS {{ name | name }}{% endif %}, {% endfor %}

    FROM {{ relation }}
)
{% endmacro %}

{% macro weight(cell) %}
CASE WHEN isfinite(try_cast({{ cell }} AS DOUBLE)) THEN try_cast({{ cell }} AS DOUBLE) END
{% endmacro %}

{% macro checked_weight(weight, column) %}
CASE WHEN {{ weight }} >= 0 THEN {{ weight }}
    ELSE error({{ ("nbsql: The weight column '" ~ column ~ "' must hold numbers of 0 or more.") | value }}) END
{% endmacro %}

{# In an open transaction, a new table's row ids do not start at zero. #}
{% macro with_rowid(table) %}
(SELECT *, rowid - (SELECT min(rowid) FROM {{ table }}) AS nb__row FROM {{ table }})
{% endmacro %}

{% macro labelled(relation, wanted, weighted) %}
(FROM {{ relation }} WHERE nb__class IS {% if wanted %}NOT {% endif %}NULL{% if weighted %} AND nb__weight > 0{% endif %})
{% endmacro %}

{% macro class_sizes(relation, weighted) %}
SELECT
    nb__class AS class,
{% if weighted %}
    fsum(nb__weight) AS n,
    count(*) FILTER (nb__weight > 0) AS rows,
    count(*) FILTER (nb__weight IS NULL OR nb__weight < 0) AS bad_weights
{% else %}
    count(*)::DOUBLE AS n, count(*) AS rows, 0 AS bad_weights
{% endif %}
FROM {{ relation }}
GROUP BY nb__class
{% endmacro %}

{# (labelled rows, unlabelled rows, classes, rows with a bad weight) #}
{% macro summary(sizes) %}
SELECT
    coalesce(sum(rows) FILTER (class IS NOT NULL), 0),
    coalesce(sum(rows) FILTER (class IS NULL), 0),
    count(class) FILTER (rows > 0),
    coalesce(sum(bad_weights), 0)
FROM {{ sizes }}
{% endmacro %}

{% macro classes(sizes) %}
(SELECT class, n FROM {{ sizes }} WHERE class IS NOT NULL AND rows > 0)
{% endmacro %}

{% macro first_class(classes) %} SELECT class FROM {{ classes }} {% endmacro %}
