{# score(class) = log prior + looked-up weights + weights times terms + sums from joins #}

{% macro row(rows, fields, index) %} ({{ rows | matrix(fields) }})[{{ index }}] {% endmacro %}
{% macro field(row, name, scale) %} {{ row }}.{{ name }}{% if scale %} * {{ scale }}{% endif %} {% endmacro %}
{% macro times(weight, term) %} {{ weight }} * {{ term }} {% endmacro %}
{% macro vector(terms) %} [{{ terms | join }}]::DOUBLE[] {% endmacro %}
{% macro dot(vector, weights) %} list_dot_product({{ vector }}, {{ weights | doubles }}) {% endmacro %}
{% macro element(bag, place) %} coalesce({{ bag }}[{{ place }}], 0) {% endmacro %}

{% macro total(addends) %} {{ addends | total }} {% endmacro %}
{% macro ones(length) %} {{ ([1] * length) | doubles }} {% endmacro %}

{% macro has_gap(readings) %} ({% for x in readings %}{{ x }} IS NULL{{ sep(loop, " OR ") }}{% endfor %}) {% endmacro %}

{# Empty rather than NULL, which list_dot_product refuses in DuckDB 2.0. #}
{% macro presences_if_any_gap(readings) %}
CASE WHEN {{ has_gap(readings) }}
            THEN [{% for x in readings %}({{ x }} IS NOT NULL)::DOUBLE{{ sep(loop, ", ") }}{% endfor %}] ELSE [] END
{% endmacro %}

{% macro weigh_presences(presences, weights) %}
CASE WHEN len({{ presences }}) > 0 THEN {{ dot(presences, weights) }} ELSE {{ weights | sum }} END
{% endmacro %}

{% macro indexes(indexes) %}
[{% for index, offset in indexes %}{{ index }} + {{ offset }}, {% endfor %}]::BIGINT[]
{% endmacro %}

{% macro looped(log_priors, table, indexes, scales, matrix, vector, bags) %}
list_transform({{ log_priors | doubles }}, lambda nb__log_prior, nb__place: nb__log_prior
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
