{# Finding a number's bin: three shapes with one result. #}
{% from "kinds/gaussian.sql" import clipped %}

{% macro compare_each(x, limits, first_bin=1) %}
{% if limits %}
({{ first_bin }}{% for limit in limits %} + ({{ x }} > {{ limit }})::BIGINT{% endfor %})
{% else %}
CASE WHEN {{ x }} IS NOT NULL THEN {{ first_bin }} END
{% endif %}
{% endmacro %}

{# Equal slots say which bin to start from; only the few limits inside the slot are compared. #}
{% macro jump(x, low, high, density, first_bins) %}
({{ first_bins | integers }})[floor(({{ clipped(x, low, high) }} - {{ low }}) * {{ density }})::BIGINT + 1]
{% endmacro %}

{% macro compare_from(x, bin, limits, crowd) %}
({{ bin }}{% for ahead in range(crowd) %} + ({{ x }} > ({{ limits[ahead:] | doubles }})[{{ bin }}])::BIGINT{% endfor %})
{% endmacro %}

{% macro branch(x, limit, below, above) %}
CASE WHEN {{ x }} > {{ limit }} THEN {{ above }} ELSE {{ below }} END
{% endmacro %}

{% macro in_time(x, until) %} coalesce({{ x }} <= {{ until }}, true)::DOUBLE {% endmacro %}
