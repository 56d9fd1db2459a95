{# Rows by fold. #}
{% from "data/examples.sql" import draw %}

{% macro dealt(rows, folds, seed) %}
WITH deal AS (
    SELECT nb__row, (row_number() OVER (ORDER BY nb__class ASC, {{ draw(seed) }} ASC) % {{ folds }})::SMALLINT AS nb__fold
    FROM {{ rows }}
)
FROM {{ rows }} JOIN deal USING (nb__row)
{% endmacro %}

{% macro only(rows, fold) %} (SELECT * EXCLUDE (nb__fold) FROM {{ rows }} WHERE nb__fold = {{ fold }}) {% endmacro %}
{% macro except_for(rows, fold) %} (SELECT * EXCLUDE (nb__fold) FROM {{ rows }} WHERE nb__fold <> {{ fold }}) {% endmacro %}

{% macro tagged(rows) %}
(SELECT * REPLACE ({'label': nb__class, 'fold': nb__fold} AS nb__class) FROM {{ rows }})
{% endmacro %}

{% macro untagged(table, only, but) %}
(
    SELECT * REPLACE (class.label AS class) FROM {{ table }} AS tagged
{% if only is not none %}
    WHERE tagged.class.fold = {{ only }}
{% elif but is not none %}
    WHERE tagged.class.fold <> {{ but }}
{% endif %}
)
{% endmacro %}
