{# A bag's terms as rows. #}

{# (keys..., value, amount). A bag that is `normalised` is scaled here only if `scaled`:
   scoring scales later, once it knows which terms are in the vocabulary. #}
{% macro unpacked(bag, rows, keys, scaled, spelt=true) %}
{% set carried = keys | map("name") | join %}
(
{% for step in bag.steps[:-1] %}
    {% if loop.first %}WITH {% endif %}step_{{ loop.index }} AS (
        SELECT {{ carried }}, {{ step }} AS bag
        FROM {% if loop.first %}{{ rows }} AS r{% else %}step_{{ loop.index0 }}{% endif %}

    ){{ sep(loop) }}
{% endfor %}
    SELECT
        {{ carried }}, unnest(terms){% if spelt %}::VARCHAR COLLATE C{% endif %} AS value,
        {% if bag.amounts %}unnest(amounts){% elif bag.normalised and scaled %}1e0 / sqrt(len(terms)){% else %}1e0{% endif %} AS amount
    FROM (
        SELECT {{ carried }}, {{ bag.steps[-1] }} AS terms{% if bag.amounts %}, {{ bag.amounts }} AS amounts{% endif %}

        FROM {% if bag.steps[1:] %}step_{{ bag.steps | length - 1 }}{% else %}{{ rows }} AS r{% endif %}

    )
)
{% endmacro %}

{# A term's frequency in its row, damped and weighed by rarity. #}
{% macro tfidf() %} (1 + ln(amount)) * idf {% endmacro %}

{# (keys..., value, amount) with each term once per row. #}
{% macro frequencies(bag, rows, keys) %}
(
    SELECT {{ keys | map("name") | join }}, value, sum(amount) AS amount
    FROM {{ unpacked(bag, rows, keys, false) }}
    WHERE value IS DISTINCT FROM ''
    GROUP BY ALL
)
{% endmacro %}
