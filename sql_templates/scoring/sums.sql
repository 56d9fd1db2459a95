{# score(class) = intercept + looked-up weights + weights times terms + sums from joins #}

{% macro row(rows, fields, index) %} ({{ rows | matrix(fields) }})[{{ index }}] {% endmacro %}
{% macro field(row, name, scale) %} {{ row }}.{{ name }}{% if scale %} * {{ scale }}{% endif %} {% endmacro %}
{% macro times(weight, term) %} {{ weight }} * {{ term }} {% endmacro %}
{% macro vector(terms) %} [{{ terms | join }}]::DOUBLE[] {% endmacro %}
{% macro dot(vector, weights) %} list_dot_product({{ vector }}, {{ weights | doubles }}) {% endmacro %}
{% macro element(bag, place) %} coalesce({{ bag }}[{{ place }}], 0) {% endmacro %}

{% macro unrolled(addends) %}
[
{% for terms in addends %}
            {{ terms | total }},
{% endfor %}
        ]
{% endmacro %}

{% macro indexes(indexes) %}
[{% for index, offset in indexes %}{{ index }} + {{ offset }}, {% endfor %}]::BIGINT[]
{% endmacro %}

{% macro looped(intercepts, table, indexes, scales, matrix, vector, bags) %}
list_transform({{ intercepts | doubles }}, lambda nb__intercept, nb__place: nb__intercept
{% if table %}
            + list_dot_product(list_select(({{ table | matrix }})[nb__place], {{ indexes }}), {{ scales }})
{% endif %}
{% if matrix %}
            + list_dot_product(({{ matrix | matrix }})[nb__place], {{ vector }})
{% endif %}
{% for bag in bags %}
            + coalesce({{ bag }}[nb__place], 0)
{% endfor %}
        )
{% endmacro %}
