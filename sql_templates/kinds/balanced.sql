{# The balanced text model: counts as if all classes were one size, and trusts most the terms
   that keep to few classes. `typical` is the amount of a typical term. #}
{% from "smoothing/likelihood.sql" import cells %}

{% macro smooth(typical, classes, mix, dense) %}
WITH {{ cells(sql("counts"), dense) }},
pairs AS (SELECT *, {{ balanced(sql("n"), sql("n_class"), classes) }} AS m FROM cells),
by_value AS (
    SELECT feature, value, sum(m) AS mass, sum({{ entropy(sql("m"), typical, classes) }}) AS entropy
    FROM pairs GROUP BY feature, value
)
SELECT feature, value, class, is_default, CASE
    WHEN m > 0 THEN {{ lift(sql("m"), typical) }} * ({{ 1.0 - mix }} + {{ mix * 1.0 }} * {{ entropy_weight(sql("mass"), sql("entropy"), typical, classes) }})
    ELSE 0 END AS log_p
FROM pairs LEFT JOIN by_value USING (feature, value)
WHERE {{ classes > 1 }}
{% endmacro %}

{# m: the count that the term would have if every class had the average amount of text. #}
{% macro balanced(n, n_class, classes) %}
({{ n }} * n_all / ({{ classes }} * greatest({{ n_class }}, 1e-9)))
{% endmacro %}

{# ln((m + alpha) / alpha), with alpha half a typical amount: the multinomial log-probability,
   less what all classes share. #}
{% macro lift(m, typical) %} ln(1 + {{ m }} / {{ typical / 2 }}) {% endmacro %}

{# What one class adds to the sum that `entropy_weight` needs, over a class that lacks the term.
   One typical amount is spread over the classes first, so that a rare term is not yet trusted. #}
{% macro entropy(m, typical, classes) %}
{% set s = typical / classes %}
(({{ m }} + {{ s }}) * ln({{ m }} + {{ s }}) - {{ s }} * ln({{ s }}))
{% endmacro %}

{# 1 - entropy of the term's classes / ln(classes): 0 if spread evenly, 1 if all in one. #}
{% macro entropy_weight(mass, entropy, typical, classes) %}
{% set total %}({{ mass }} + {{ typical }}){% endset %}
(1 - (ln({{ total }}) - ({{ entropy }} + {{ typical }} * ln({{ typical / classes }})) / {{ total }}) / ln({{ classes }}))
{% endmacro %}
