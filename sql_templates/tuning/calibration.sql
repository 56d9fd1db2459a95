{# Held-out evidence, judged. #}
{% from "tuning/weights.sql" import with_normaliser %}

{% macro own_folds(scores) %}
{% for each in scores %}
FROM {{ each }} WHERE fold = {{ loop.index0 }}
{{ sep(loop, "UNION ALL") }}
{% endfor %}
{% endmacro %}

{% macro best_temperature(scores, log_shares, temperatures, ridge) %}
{% set temperature %}temperature{% endset %}
{% set tried %}(FROM {{ scores }}, (SELECT unnest({{ temperatures | doubles }}) AS temperature)){% endset %}
SELECT temperature
FROM {{ with_normaliser(tried, log_shares, temperature) }}
GROUP BY temperature
ORDER BY round(sum(share * (normaliser - scores[place])) + {{ ridge }} * (1 - temperature) * (1 - temperature) / 2, 6) ASC, temperature ASC
LIMIT 1
{% endmacro %}

{% macro accuracy(scores, log_priors, temperature, class_shares) %}
WITH recalls AS (
    SELECT
        ({{ class_shares | doubles }})[place] AS class_share,
        sum(share * (list_position(scores, top) = place)::INTEGER) / sum(share) AS recall
    FROM {{ with_normaliser(scores, log_priors, temperature) }}
    GROUP BY place
)
SELECT sum(class_share * recall) / sum(class_share) FROM recalls
{% endmacro %}
