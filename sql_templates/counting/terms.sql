{# Bags of terms become (feature, value, class, n). #}
{% from "kinds/bag.sql" import frequencies, tfidf, unpacked %}
{% from "kinds/vectors.sql" import distinct %}

{% macro terms(feature, bag, rows, weighted) %}
SELECT
    {{ feature | value }}, value{% if bag.has_integers %}::VARCHAR COLLATE C{% endif %}, nb__class,
    {% if weighted or bag.amounts or bag.normalised %}sum(nb__weight * amount){% else %}count(*){% endif %} AS n
FROM {{ unpacked(bag, rows, ["nb__class", "nb__weight"], true, not bag.has_integers) }}
GROUP BY value, nb__class
HAVING n > 0{% if not bag.has_integers %} AND value IS DISTINCT FROM ''{% endif %}

{% endmacro %}

{# Words that the IDF table does not list share its row without a value. #}
{% macro tfidf_terms(feature, bag, rows, idf) %}
WITH nb__idf AS (SELECT value, idf FROM {{ idf }} WHERE feature = {{ feature | value }}),
weighed AS MATERIALIZED (
    SELECT nb__row, nb__class, nb__weight, value, {{ tfidf() }} AS amount
    FROM (
        SELECT frequencies.*, coalesce(listed.idf, (SELECT idf FROM nb__idf WHERE value IS NULL)) AS idf
        FROM {{ frequencies(bag, rows, ["nb__row", "nb__class", "nb__weight"]) }} AS frequencies
        LEFT JOIN nb__idf AS listed USING (value)
    )
    WHERE idf IS NOT NULL AND amount > 0
),
lengths AS (SELECT nb__row, sqrt(sum(amount * amount)) AS length FROM weighed GROUP BY nb__row)
SELECT {{ feature | value }}, value, nb__class, sum(nb__weight * amount / length)
FROM weighed JOIN lengths USING (nb__row)
GROUP BY value, nb__class
{% endmacro %}

{# idf = 1 + ln((1 + rows) / (1 + rows with the word)). Unlisted words count as seen once, or,
   under a minimum count, not at all. #}
{% macro idf(bags, all_rows) %}
SELECT
    feature COLLATE C AS feature, value,
    1 + ln((1 + (SELECT sum(nb__weight)::DOUBLE FROM {{ all_rows }})) / (1 + documents)) AS idf
FROM (
{% for feature, bag, rows in bags %}
    SELECT {{ feature | value }} AS feature, value, sum(nb__weight) AS documents
    FROM {{ unpacked(bag.then(distinct()), rows, ["nb__weight"], false) }}
    WHERE value <> ''
    GROUP BY value
{% if bag.min_count > 1 %}
    HAVING documents >= {{ bag.min_count }}
{% else %}
    HAVING documents <> 1
    UNION ALL
    SELECT {{ feature | value }}, NULL, 1
{% endif %}
    {{ sep(loop, "UNION ALL") }}
{% endfor %}
)
{% endmacro %}
