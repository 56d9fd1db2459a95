{# A bag's sums by class. `name` gives each step a name of its own, since a model may have several bags. #}
{% from "kinds/bag.sql" import frequencies, tfidf, unpacked %}
{% from "kinds/categorical.sql" import key %}
{% from "scoring/tables.sql" import by_value, log_p %}

{# One feature's rows of log_probabilities, by value. For `few` rows or less, only their terms. #}
{% macro stored(table, classes, feature, bag, rows, few) %}
{% set is_few %}(SELECT count(*) <= {{ few }} FROM {{ rows }}){% endset %}
{% set few_rows %}(FROM {{ rows }} WHERE {{ is_few }}){% endset %}
{% set pairs %}
(
    FROM {{ table | indent }}
    WHERE feature = {{ feature | value }}
{% if few %}
        AND (NOT {{ is_few }} OR value IS NULL OR {{ key() if bag.by_spelling else sql("value") }} IN (SELECT value FROM {{ unpacked(bag, few_rows, ["nb__row"], false) | indent(8) }}))
{% endif %}
)
{% endset %}
{{ by_value(pairs, classes) }}
{% endmacro %}

{# Each row's known terms. Unknown ones drop out here. #}
{% macro matched(bag, rows, vocabulary) %}
SELECT nb__row, {% if bag.tfidf %}{{ tfidf() }} AS {% endif %}amount, vocabulary.*
FROM {{ frequencies(bag, rows, ["nb__row"]) if bag.tfidf else unpacked(bag, rows, ["nb__row"], false) }} AS terms
JOIN {{ vocabulary }} AS vocabulary ON terms.value IS NOT DISTINCT FROM vocabulary.key
{% endmacro %}

{% macro length(bag) %} {{ sql("sqrt(sum(amount * amount))" if bag.is_scaled else "1") }} {% endmacro %}

{# The planner takes a text for one word, and would hash the words. Packed into one row, the
   vocabulary looks smaller still. In a correlated query, DuckDB would repeat a CTE for each row. #}
{% macro wide(by_value, bag, rows, defaults, name, correlated) %}
{% set columns %}
SELECT
    {{ key() if bag.by_spelling else sql("value") }} AS key,{% if bag.tfidf %} idf,{% endif %}

{% for default in defaults %}
    {{ log_p(loop.index, default) }} AS log_p{{ loop.index }}{{ sep(loop) }}
{% endfor %}
FROM (
    {{ by_value | indent }}
)
{% endset %}
{% if correlated %}
{% set vocabulary %}({{ columns }}){% endset %}
{% else %}
{% set vocabulary %}(SELECT unnest(words, recursive := true) FROM (SELECT list(word) AS words FROM {{ name("vocabulary") }} AS word)){% endset %}
{{ name("vocabulary") }} AS (  -- Each term's log-probabilities, a column for each class
    {{ columns | indent }}
),
{% endif %}
{{ name("summed") }} AS (  -- Their sums over each row's terms
    SELECT nb__row, [
{% for _ in defaults %}
        sum(log_p{{ loop.index }}{% if bag.amounts or bag.tfidf %} * amount{% endif %}){% if bag.is_scaled %} / {{ length(bag) }}{% endif %}{{ sep(loop) }}
{% endfor %}
    ] AS {{ name("sums") }}
    FROM (
        {{ matched(bag, rows, vocabulary) | indent(8) }}
    )
    GROUP BY nb__row
)
{% endmacro %}
