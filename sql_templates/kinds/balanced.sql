{# The balanced text model. `scale` is described in kinds/balanced.py. #}

{% macro weight(lift, loyalty, purity) %} {{ lift }} * (1 - {{ purity }} + {{ purity }} * {{ loyalty }}) {% endmacro %}

{# m: the count that the term would have if every class had the average amount of text. #}
{% macro balanced(cell, scale) %}
({{ cell.n }} * {{ cell.n_all }} / ({{ scale.classes }} * greatest({{ cell.n_class }}, 1e-9)))
{% endmacro %}

{# ln((m + alpha) / alpha), with alpha half a typical amount: the multinomial weight, less what
   all classes share. #}
{% macro lift(m, scale) %} ln(1 + {{ m }} / {{ scale.typical / 2 }}) {% endmacro %}

{# What one class adds to the sum that `loyalty` needs, over a class that lacks the term.
   One typical amount is spread over the classes first, so that a rare term is not yet loyal. #}
{% macro entropy(m, scale) %}
{% set s = scale.typical / scale.classes %}
(({{ m }} + {{ s }}) * ln({{ m }} + {{ s }}) - {{ s }} * ln({{ s }}))
{% endmacro %}

{# 1 - entropy of the term's classes / ln(classes): 0 if spread evenly, 1 if all in one. #}
{% macro loyalty(mass, entropy, scale) %}
{% set total %}({{ mass }} + {{ scale.typical }}){% endset %}
(1 - (ln({{ total }}) - ({{ entropy }} + {{ scale.typical }} * ln({{ scale.typical / scale.classes }})) / {{ total }}) / ln({{ scale.classes }}))
{% endmacro %}
