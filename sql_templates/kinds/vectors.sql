{# The event models for terms: of texts, lists, maps and count columns. #}
{% from "smoothing/likelihood.sql" import cells, lidstone %}

{# Under the Bernoulli model the term NULL counts documents, and is no word. #}
{% macro vocabulary(min_count) %}
(FROM counts WHERE value IS NOT NULL{% if min_count > 1 %} QUALIFY sum(n) OVER (PARTITION BY feature, value) >= {{ min_count }}{% endif %})
{% endmacro %}

{% macro multinomial(options, min_count, dense) %}
WITH {{ cells(vocabulary(min_count), dense) }}
SELECT feature, value, class, is_default, {{ lidstone(options) }} AS log_p FROM cells
{% endmacro %}

{# Minus the log-probability of the term in all the other classes. For a pair that no row had,
   the numerator depends on the term alone, and is listed as a default without a class. #}
{% macro complement(options, min_count, dense) %}
WITH {{ cells(vocabulary(min_count), dense) }},
by_value AS (SELECT feature, value, sum(n) AS n_value FROM observed GROUP BY feature, value)
SELECT
    feature, value, class, is_default,
    -({{ lidstone(options, sql("CASE WHEN is_default THEN 1 ELSE greatest(n_value - n, 0) END"), sql("(n_all - n_class)")) }}) AS log_p
FROM cells LEFT JOIN by_value USING (feature, value)
{% if not dense %}
UNION ALL
SELECT feature, value, NULL, true, ln(1 + {{ options.alpha }}) - ln(greatest(n_value + {{ options.alpha }}, 1e-300)) FROM by_value
{% endif %}
{% endmacro %}

{# A term is present or absent in each of a class's documents. The term NULL is a document in
   which all are absent; each one present then adds log_p - log_p_absent. #}
{% macro bernoulli(options, min_count, dense) %}
WITH {{ cells(vocabulary(min_count), dense) }},
terms AS (
    SELECT
        feature, value, class, is_default, k,
        {{ lidstone(options, sql("n"), sql("coalesce(documents, 0)"), 2) }} AS log_p,
        {{ lidstone(options, sql("greatest(documents - n, 0)"), sql("coalesce(documents, 0)"), 2) }} AS log_p_absent
    FROM cells
    LEFT JOIN (SELECT feature, class, n AS documents FROM counts WHERE value IS NULL) USING (feature, class)
)
SELECT * EXCLUDE (k) FROM terms
UNION ALL
SELECT
    feature, NULL, class, false,
    coalesce(fsum(log_p_absent) FILTER (NOT is_default), 0) + (k - count(value)) * coalesce(max(log_p_absent) FILTER (is_default), 0),
    NULL
FROM terms GROUP BY feature, class, k
{% endmacro %}

{# One column, present or absent: probabilities that sum to 1 whatever `smoothing_k` is. #}
{% macro presence(options) %}
WITH {{ cells(sql("counts"), true) }}
SELECT feature, value, class, is_default, {{ lidstone(options, k=2) }} AS log_p FROM cells
{% endmacro %}

{# Words that the IDF table does not list share its row without a value. #}
{% macro with_idf(smoothed) %}
SELECT smoothed.*, coalesce(listed.idf, others.idf) AS idf
FROM (
    {{ smoothed | indent }}
) AS smoothed
LEFT JOIN idf AS listed ON listed.feature = smoothed.feature AND listed.value = smoothed.value
LEFT JOIN (FROM idf WHERE value IS NULL) AS others ON others.feature = smoothed.feature
{% endmacro %}

{% macro is_present(x) %} ({{ x }} > 0)::DOUBLE {% endmacro %}
{% macro is_absent(x) %} ({{ x }} = 0)::DOUBLE {% endmacro %}
{% macro presence_index(x) %} CASE WHEN {{ x }} > 0 THEN 1 WHEN {{ x }} = 0 THEN 2 ELSE 3 END {% endmacro %}

{% macro numbers_below(width) %} range({{ width }})::VARCHAR[] {% endmacro %}

{# Steps of a bag. Each after the first knows the one before as `bag`. #}
{% macro items(list) %} list_filter({{ list }}, lambda nb__item: nb__item IS NOT NULL) {% endmacro %}
{% macro with_document() %} CASE WHEN bag IS NOT NULL THEN list_append(bag, NULL) END {% endmacro %}
{% macro keys() %} list_transform(bag, lambda nb__entry: nb__entry.key) {% endmacro %}
{% macro amounts() %} list_transform(bag, lambda nb__entry: nb__entry.value) {% endmacro %}

{# list_distinct builds a hash table for each list, which only a long one repays. #}
{% macro distinct() %}
CASE WHEN len(bag) > 400 THEN list_distinct(bag) ELSE list_filter(bag, lambda nb__term, nb__i: list_position(bag, nb__term COLLATE C) = nb__i) END
{% endmacro %}

{% macro entries(map, column) %}
list_filter({{ map }}, lambda nb__entry: CASE
    WHEN nb__entry.value < 0 AND isfinite(nb__entry.value)
    THEN error({{ ("nbsql: Column '" ~ column ~ "' is counted, so it cannot hold the negative value ") | value }} || nb__entry.value)
    ELSE nb__entry.value > 0 AND isfinite(nb__entry.value) END)
{% endmacro %}
