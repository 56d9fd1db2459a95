{# Finding a number's bin: three shapes with one result. #}

{% macro compare_each(x, limits, first_bin=1) %}
{% if limits %}
({{ first_bin }}{% for limit in limits %} + ({{ x }} > {{ limit }})::BIGINT{% endfor %})
{% else %}
CASE WHEN {{ x }} IS NOT NULL THEN {{ first_bin }} END
{% endif %}
{% endmacro %}

{# A number's slot says which bin to start from; only the few limits inside the slot are compared.
   d / (scale + |d|) stays in bounds without a branch, and narrows the slots near the middle. #}
{% macro jump(x, middle, scale, reach, first_bins) %}
{% set distance %}({{ x }} - {{ middle }}){% endset %}
({{ first_bins | integers }})[({{ distance }} / ({{ scale }} + abs{{ distance }}) * {{ reach }} + {{ reach + 1 }})::BIGINT]
{% endmacro %}

{% macro compare_from(x, bin, limits, crowd) %}
({{ bin }}{% for ahead in range(crowd) %} + ({{ x }} > ({{ limits[ahead:] | doubles }})[{{ bin }}])::BIGINT{% endfor %})
{% endmacro %}

{% macro branch(x, limit, below, above) %}
CASE WHEN {{ x }} > {{ limit }} THEN {{ above }} ELSE {{ below }} END
{% endmacro %}

{% macro in_time(x, until) %} coalesce({{ x }} <= {{ until }}, true)::DOUBLE {% endmacro %}
