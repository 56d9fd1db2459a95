{# What DuckDB makes of each character. The planes left out hold no letters. #}
{% from "kinds/categorical.sql" import narrowed %}
{% from "kinds/text.sql" import unspaced %}

{% macro characters() %}
(
    SELECT point, chr(point::INTEGER) COLLATE C AS letter
    FROM (FROM range(1, 55296) UNION ALL FROM range(57344, 262144) UNION ALL FROM range(917504, 918016)) AS points(point)
)
{% endmacro %}

{% macro plain_letters() %}
SELECT letter, {{ narrowed(sql("lower(nfc_normalize(letter))"), false) }}, trim(letter) = ''
FROM {{ characters() }}
WHERE point > 127 AND (point < 131072 OR nfc_normalize(letter) <> letter)
ORDER BY point ASC
{% endmacro %}

{% macro capitals() %}
SELECT letter, lower(letter) FROM {{ characters() }} WHERE point > 127 AND lower(letter) <> letter ORDER BY point ASC
{% endmacro %}

{# (class, first, last) for each run of letters, symbols, marks and unspaced characters. #}
{% macro classes() %}
SELECT class, min(point) AS first, max(point)
FROM (
    SELECT *, point - row_number() OVER (PARTITION BY class ORDER BY point ASC) AS run
    FROM (
        SELECT point, unnest(range(4)) AS class, unnest([
            regexp_full_match(letter, '[\p{L}\p{M}\p{N}_]'), regexp_full_match(letter, '[\p{P}\p{S}]'),
            regexp_full_match(letter, '\p{M}'), regexp_full_match(letter, '{{ unspaced() }}')]) AS is_in
        FROM {{ characters() }}
    )
    WHERE is_in
)
GROUP BY class, run
ORDER BY first ASC
{% endmacro %}
