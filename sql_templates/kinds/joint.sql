{# Combinations of levels and bins. #}

{# As in `pro | (30, 40] | ?`, where ? is the missing value. A level's own bars are doubled. #}
{% macro spell(members) %}
array_to_string(list_transform([{{ members | join }}], lambda nb__member:
                CASE WHEN nb__member = '?' THEN '|?' ELSE coalesce(replace(nb__member, '|', '||'), '?') END), ' | ')
{% endmacro %}

{% macro members(cells) %}
(
    SELECT * EXCLUDE (texts), unnest(texts) AS text, generate_subscripts(texts, 1) AS position
    FROM (SELECT *, string_split(value, ' | ') AS texts FROM {{ cells }})
)
{% endmacro %}

{# (feature, observed cells, the texts that each member has had) #}
{% macro survey(counts, features) %}
{% set cells %}(SELECT DISTINCT feature, value FROM {{ counts }} WHERE feature IN (SELECT unnest({{ features | texts }}))){% endset %}
SELECT feature, any_value(cells), list(texts ORDER BY position ASC)
FROM (SELECT feature, position, count(*) AS cells, list(DISTINCT text) AS texts FROM {{ members(cells) }} GROUP BY feature, position)
GROUP BY feature
{% endmacro %}

{% macro unless(code, unknown) %} nullif({{ code }}, {{ unknown }}) {% endmacro %}

{% macro number(digits, origin) %}
({% for digit, stride in digits %}{{ digit }} * {{ stride }} + {% endfor %}{{ origin }})
{% endmacro %}

{% macro slot(slots, number) %} coalesce(({{ slots | integers }})[{{ number }}], 1) {% endmacro %}

{% macro cells(numbers, starts) %}
[
{% for number, start in zip(numbers, starts) %}
            {{ number }} + {{ start }},
{% endfor %}
        ]
{% endmacro %}

{% macro count_at(place) %} n{{ place }} {% endmacro %}
{% macro total_at(place) %} total{{ place }} {% endmacro %}

{# (value: the cell's number, feature, shown, w1, w2, ...), with each feature's weight applied. #}
{% macro shared_table(counts, places, features, offsets, weights) %}
{% set cells %}(SELECT id, feature, value FROM by_cell){% endset %}
WITH features AS (
    SELECT
        unnest({{ features | map(attribute="name") | texts }}) AS feature,
        unnest({{ features | map(attribute="weight") | list | doubles }}) AS weight
),
by_cell AS MATERIALIZED (
    SELECT
        row_number() OVER () AS id, feature, value,
{% for _ in weights %}
        sum(CASE WHEN place = {{ loop.index }} THEN n ELSE 0 END) AS {{ count_at(loop.index) }},
{% endfor %}
    FROM {{ counts }} JOIN {{ places }} USING (class) SEMI JOIN features USING (feature)
    GROUP BY feature, value
),
by_feature AS (
    SELECT feature, count(*) AS k, {% for _ in weights %}sum({{ count_at(loop.index) }}) AS {{ total_at(loop.index) }}, {% endfor %}

    FROM by_cell
    GROUP BY feature
),
numbered AS (
    SELECT id, sum("offset")::BIGINT AS number
    FROM {{ members(cells) }}
    JOIN (
        SELECT
            unnest({{ offsets[0] | texts }}) AS feature, unnest({{ offsets[1] | integers }}) AS position,
            unnest({{ offsets[2] | texts }}) AS text, unnest({{ offsets[3] | integers }}) AS "offset"
    ) USING (feature, position, text)
    GROUP BY id
)
SELECT
    number AS value, feature, by_cell.value AS shown,
{% for each in weights %}
    weight * {{ each }} AS w{{ loop.index }},
{% endfor %}
FROM by_cell JOIN numbered USING (id) JOIN by_feature USING (feature) JOIN features USING (feature)
{% endmacro %}
