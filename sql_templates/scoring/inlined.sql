{# score(class) = ln P(class) + the sum of weight(feature) * ln P(value | class), written out. #}

{% macro total(addends) %} {{ addends | total }} {% endmacro %}

{% macro log_prior(prior, impossible) %}{% if prior %}ln({{ prior }}){% else %}{{ impossible }}{% endif %}{% endmacro %}

{% macro weighted(weight, addend) %}{% if weight != 1 %}{{ weight }} * {% endif %}{{ addend }}{% endmacro %}

{% macro cases(value, rows, index) %}
{% set known = rows.items() | rejectattr("0", "none") | list %}
{% set otherwise %}{% if none in rows %}CASE WHEN {{ value }} IS NULL THEN {{ rows[none][index - 1] }} ELSE 0 END{% else %}0{% endif %}{% endset %}
{% if known %}
CASE {{ value }}{% for name, log_ps in known %} WHEN {{ name | value }} THEN {{ log_ps[index - 1] }}{% endfor %} ELSE {{ otherwise }} END
{% else %}
{{ otherwise }}
{% endif %}
{% endmacro %}

{% macro field(row, names, amount, index) %}
{% if names[index - 1] %}{% if amount %}{{ amount }} * {% endif %}{{ row }}.{{ names[index - 1] }}{% else %}0{% endif %}
{% endmacro %}

{% macro at(list, index) %} {{ list }}[{{ index }}] {% endmacro %}
{% macro times(amount, log_ps, index) %} {{ amount }} * {{ log_ps[index - 1] }} {% endmacro %}
{% macro or_zero(amount) %} coalesce({{ amount }}, 0) {% endmacro %}
{% macro element(list, index) %} coalesce({{ list }}[{{ index }}], 0) {% endmacro %}

{% macro from_centre(x, centre) %} coalesce({{ x }} - {{ centre }}, 0) {% endmacro %}
{% macro square(x) %} {{ x }} * {{ x }} {% endmacro %}
{% macro parabola(x, curve, index) %}
{% set square, linear = curve.square[index - 1], curve.linear[index - 1] %}
{% if square %}({{ square }} * {{ x }} + {{ linear }}) * {{ x }}{% elif linear %}{{ linear }} * {{ x }}{% else %}0{% endif %}
{% endmacro %}
