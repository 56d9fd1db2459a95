{# Tables of weights by term. Layouts are described in kinds/parts.py. #}

{# By place: (values in all, pairs in all, the class's count, the class's documents). #}
{% macro totals(counts, places, documents) %}
WITH counts AS NOT MATERIALIZED (FROM {{ counts }})
SELECT
    (SELECT count(*) FROM (SELECT DISTINCT value FROM counts)),
    sum(coalesce(pairs, 0)) OVER ()::BIGINT,
    coalesce(n_class, 0),
    {% if documents %}coalesce(documents.n, 0){% else %}0::DOUBLE{% endif %}

FROM {{ places }} AS places
LEFT JOIN (SELECT class, count(*) AS pairs, fsum(n) AS n_class FROM counts GROUP BY class) USING (class)
{% if documents %}
LEFT JOIN {{ documents }} AS documents USING (class)
{% endif %}
ORDER BY place ASC
{% endmacro %}

{% macro class_totals(cells) %}
(
    SELECT
        unnest(range(1, {{ cells | length + 1 }})) AS place,
        unnest({{ cells | map(attribute="n_class") | list | doubles }}) AS n_class,
        unnest({{ cells | map(attribute="share") | list | doubles }}) AS share,
        unnest({{ cells | map(attribute="documents") | list | doubles }}) AS documents
)
{% endmacro %}

{% macro classes_with_totals(places, cells) %}
(SELECT places.class, totals.* FROM {{ places }} AS places JOIN {{ class_totals(cells) }} AS totals USING (place))
{% endmacro %}

{% macro pairs(counts, places, cells) %}
(SELECT * EXCLUDE (class) FROM {{ counts }} JOIN {{ classes_with_totals(places, cells) }} USING (class))
{% endmacro %}

{% macro count_at(place) %} n{{ place }} {% endmacro %}

{% macro idf(table, feature) %}
(SELECT value, idf FROM {{ table }} WHERE feature = {{ feature | value }})
{% endmacro %}

{# Words that the IDF table does not list share its row without a value. #}
{% macro idf_of_value(idf) %}
coalesce(listed.idf, (SELECT idf FROM {{ idf }} WHERE value IS NULL))
{% endmacro %}

{% macro value_totals(summands) %}
sum(n) AS n_value,{% for summand in summands %} sum({{ summand }}) AS sum{{ loop.index }},{% endfor %}
{% endmacro %}

{% macro wide(pairs, weights, summands, idf) %}
WITH by_value AS (
    SELECT
        value, {{ value_totals(summands) }}
{% for _ in weights %}
        sum(CASE WHEN place = {{ loop.index }} THEN n ELSE 0 END) AS n{{ loop.index }},
{% endfor %}
    FROM {{ pairs }}
    GROUP BY value
)
SELECT
    value,
{% for weight in weights %}
    {{ weight }} AS w{{ loop.index }},
{% endfor %}
{% if idf %}
    {{ idf_of_value(idf) }} AS idf
{% endif %}
FROM by_value{% if idf %} LEFT JOIN {{ idf }} AS listed USING (value){% endif %}
{% endmacro %}

{% macro sparse(pairs, weight, base, unseen, summands, idf) %}
WITH pairs AS NOT MATERIALIZED (FROM {{ pairs }}),
by_value AS (
    SELECT value, {{ value_totals(summands) }}
    FROM pairs
    GROUP BY value
),
lifted AS (
    SELECT
        value,
        any_value({{ base }}) AS base,
        list({'place': place::INTEGER, 'lift': {{ weight }} - {{ base }} - ({{ unseen | doubles }})[place]}) AS lifts
    FROM pairs JOIN by_value USING (value)
    GROUP BY value
)
SELECT value, base, lifts{% if idf %}, {{ idf_of_value(idf) }} AS idf{% endif %}

FROM lifted{% if idf %} LEFT JOIN {{ idf }} AS listed USING (value){% endif %}
{% endmacro %}

{% macro probe(cells, weight) %}
SELECT {{ weight }} FROM {{ class_totals(cells) }} ORDER BY place ASC
{% endmacro %}

{% macro sum_by_class(counts, places, cells, observed, unobserved, size) %}
SELECT coalesce(fsum({{ observed }}) FILTER (n IS NOT NULL), 0) + ({{ size }} - count(n)) * any_value({{ unobserved }})
FROM {{ classes_with_totals(places, cells) }} LEFT JOIN {{ counts }} USING (class)
GROUP BY place
ORDER BY place ASC
{% endmacro %}

{# A wide table as a literal. #}
{% macro inline(columns, classes, with_idf) %}
(
        SELECT
            unnest({{ columns[0] | texts }}) AS value,
{% for place in range(1, classes + 1) %}
            unnest({{ columns[place] | doubles }}) AS w{{ place }},
{% endfor %}
{% if with_idf %}
            unnest({{ columns[-1] | doubles }}) AS idf
{% endif %}
    )
{% endmacro %}
