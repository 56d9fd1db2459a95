{# Rows to learn from. #}
{% from "data/casts.sql" import define %}

{% macro read(relation, variables, numbered) %}
(
    SELECT
        nb__class, nb__weight,{% if numbered %} nb__row,{% endif %}

        {{ define(variables) }}
    FROM {{ relation }}
)
{% endmacro %}

{% macro numbered(relation) %}
(SELECT *, row_number() OVER () - 1 AS nb__row FROM {{ relation }})
{% endmacro %}

{# A number in [0, 1) that looks random and depends only on the row and the seed. #}
{% macro draw(seed) %}
(hash(xor(hash(nb__row::BIGINT), hash({{ seed }}::BIGINT + 1))) >> 11)::DOUBLE / 9007199254740992
{% endmacro %}

{% macro sample(relation, columns, share) %}
SELECT nb__class, nb__weight, nb__row, {{ columns | map(attribute="name") | map("name") | join }}
FROM {{ relation }}
WHERE {{ draw(-1) }} < {{ share }}
{% endmacro %}
