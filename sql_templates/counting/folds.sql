{# Rows by fold. #}
{% from "data/rows.sql" import draw %}

{% macro deal(rows, folds, seed) %}
SELECT nb__row, (row_number() OVER (ORDER BY nb__class ASC, {{ draw(seed) }} ASC) % {{ folds }})::INTEGER AS nb__fold
FROM {{ rows }}
{% endmacro %}

{% macro dealt(rows, folds, seed) %}
FROM {{ rows }} JOIN ({{ deal(rows, folds, seed) }}) USING (nb__row)
{% endmacro %}

{% macro small_classes(rows, least_large) %}
SELECT nb__class FROM {{ rows }} GROUP BY nb__class HAVING count(*) < {{ least_large }}
{% endmacro %}

{% macro within(rows, classes) %} (FROM {{ rows }} SEMI JOIN {{ classes }} USING (nb__class)) {% endmacro %}

{% macro drawn(rows, deal, folds, seed) %}
{% set drawn %}floor({{ draw(seed) }} * {{ folds }})::INTEGER{% endset %}
{% if deal %}
(SELECT * REPLACE (coalesce(nb__fold, {{ drawn }}) AS nb__fold) FROM {{ rows }} LEFT JOIN {{ deal }} USING (nb__row))
{% else %}
(SELECT *, {{ drawn }} AS nb__fold FROM {{ rows }})
{% endif %}
{% endmacro %}

{% macro only(rows, fold) %} (SELECT * EXCLUDE (nb__fold) FROM {{ rows }} WHERE nb__fold = {{ fold }}) {% endmacro %}
{% macro except_for(rows, fold) %} (SELECT * EXCLUDE (nb__fold) FROM {{ rows }} WHERE nb__fold <> {{ fold }}) {% endmacro %}

{# A class and a fold as one number, which groups faster than a struct. #}
{% macro labels(rows) %}
SELECT nb__class, (row_number() OVER () - 1)::INTEGER AS nb__label FROM (SELECT DISTINCT nb__class FROM {{ rows }})
{% endmacro %}

{% macro tagged(rows, labels, folds) %}
(SELECT * REPLACE (nb__label * {{ folds }} + nb__fold AS nb__class) FROM {{ rows }} JOIN {{ labels }} USING (nb__class))
{% endmacro %}

{% macro untagged(table, labels, folds, wanted) %}
(
    SELECT tagged.* REPLACE (nb__class AS class)
    FROM {{ table }} AS tagged JOIN {{ labels }} ON nb__label = tagged.class // {{ folds }}
    WHERE list_contains({{ wanted | integers }}, tagged.class % {{ folds }})
)
{% endmacro %}
