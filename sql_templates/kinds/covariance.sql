{# One Gaussian over several numbers. #}
{% from "kinds/gaussian.sql" import clipped %}

{% macro above_low(x, low, high, centre, scale) %}
((least(greatest(coalesce({{ x }}, {{ centre }}), {{ low }}), {{ high }}) - {{ low }}) / {{ scale }})
{% endmacro %}

{% macro product(factors) %} {{ factors | map(attribute="ref") | join(" * ") if factors else 1 }} {% endmacro %}

{% macro sums(counts, classes, feature) %}
SELECT value, class_index, n FROM {{ counts }} JOIN {{ classes }} USING (class) WHERE feature = {{ feature | value }}
{% endmacro %}

{% macro rows(feature, columns, means, matrices) %}
SELECT
    {{ feature | value }} AS feature, class,
    unnest(range(1, {{ columns | length + 1 }}))::INTEGER AS position, unnest({{ columns | texts }}) AS "column",
    unnest(({{ means | matrix }})[class_index]) AS mean, unnest(({{ matrices | matrix }})[class_index]) AS covariances
FROM classes
{% endmacro %}

{% macro z(x, low, high, centre, scale) %} ({{ clipped(x, low, high) }} - {{ centre }}) / {{ scale }} {% endmacro %}

{# z, with NULL for a gap; and the same with 0 there, to multiply by, and at the end a 1 or how many are no gaps. #}
{% macro standardised(cells) %}
list_transform([[
{% for x, low, high, centre, scale in cells %}
    {{ z(x, low, high, centre, scale) }}{{ sep(loop) }}
{% endfor %}
]], lambda nb__z: {
    'z': nb__z,
    'filled': list_append(list_transform(nb__z, lambda nb__x: coalesce(nb__x, 0)), 1e0),
    'counted': list_append(list_transform(nb__z, lambda nb__x: coalesce(nb__x, 0)), list_count(nb__z))})[1]
{% endmacro %}

{# By class and then by column: that column's part of the log-density. #}
{% macro shares(z, rows, constants) %}
list_transform({{ rows | matrix }}, lambda nb__matrix, nb__c: list_transform(nb__matrix, lambda nb__weights, nb__i:
    coalesce({{ z }}.z[nb__i] * list_dot_product(nb__weights, {{ z }}.filled) + ({{ constants | doubles }})[nb__c], 0)))
{% endmacro %}

{# By class: the sum of those shares, as z M z. M's last row has the constant. #}
{% macro densities(z, squares) %}
list_transform({{ squares }}, lambda nb__matrix:
    list_dot_product(list_transform(nb__matrix, lambda nb__weights: list_dot_product(nb__weights, {{ z }}.filled)), {{ z }}.counted))
{% endmacro %}

{% macro best(densities) %} list_position({{ densities }}, list_max({{ densities }})) {% endmacro %}

{% macro squashed(densities, best, squash, class_index) %}
{% set greatest %}{{ densities }}[{{ best }}]{% endset %}
{% set own %}{{ densities }}[{{ class_index }}]{% endset %}
{{ trailing(greatest, own, squash) }}
{% endmacro %}

{% macro trailing(greatest, own, squash) %} {{ -squash }} * ln(1 + ({{ greatest }} - {{ own }}) / {{ squash }}) {% endmacro %}

{# Each column's part of the lead of the best class, squashed in proportion. #}
{% macro squashed_by_column(shares, densities, best, squash, class_index) %}
list_transform({{ shares }}[{{ class_index }}], lambda nb__share, nb__i: (nb__share - {{ shares }}[{{ best }}][nb__i]) * coalesce(
    {{ squashed(densities, best, squash, class_index) }} / nullif({{ densities }}[{{ class_index }}] - {{ densities }}[{{ best }}], 0), 1))
{% endmacro %}

{# For other databases: one class's log-density, written out. A row of `weights` ends in the
   linear one, and has the products of a column with those up to itself. #}
{% macro density(zs, weights, constant, present) %}
{{ constant }} * {{ present }}
{% for row in weights %}
    + {{ zs[loop.index0] }} * ({% for weight in row[:-1] %}{{ weight }} * {{ zs[loop.index0] }} + {% endfor %}{{ row[-1] }})
{% endfor %}
{% endmacro %}

{% macro filled(z) %} coalesce({{ z }}, 0) {% endmacro %}

{% macro present(xs) %}{% for x in xs %}CAST({{ x }} IS NOT NULL AS integer){{ sep(loop, " + ") }}{% endfor %}{% endmacro %}

{% macro no_distribution(counts) %}
SELECT feature, value, 0 AS rank, class, n FROM {{ counts }} LIMIT 0
{% endmacro %}
