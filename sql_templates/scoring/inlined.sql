{# score(class) = ln P(class) + the sum of weight(feature) * ln P(value | class) #}
{% import "kinds/gaussian.sql" as gaussian %}

{# Written out for one class. #}

{% macro total(addends) %} {{ addends | total }} {% endmacro %}

{% macro log_prior(prior, impossible) %}{% if prior %}ln({{ prior }}){% else %}{{ impossible }}{% endif %}{% endmacro %}

{% macro weighted(weight, addend) %}{% if weight != 1 %}{{ weight }} * {% endif %}{{ addend }}{% endmacro %}

{% macro cases(value, rows, index) %}
{% set known = rows.items() | rejectattr("0", "none") | list %}
{% set otherwise %}{% if none in rows %}CASE WHEN {{ value }} IS NULL THEN {{ rows[none][index] }} ELSE 0 END{% else %}0{% endif %}{% endset %}
{% if known %}
CASE {{ value }}{% for name, log_ps in known %} WHEN {{ name | value }} THEN {{ log_ps[index] }}{% endfor %} ELSE {{ otherwise }} END
{% else %}
{{ otherwise }}
{% endif %}
{% endmacro %}

{% macro row(rows, fields, index) %} ({{ rows | matrix(fields) }})[{{ index }}] {% endmacro %}
{% macro field(row, name, amount) %} {% if amount %}{{ amount }} * {% endif %}{{ row }}.{{ name }} {% endmacro %}
{% macro times(amount, log_p) %} {{ amount }} * {{ log_p }} {% endmacro %}
{% macro or_zero(amount) %} coalesce({{ amount }}, 0) {% endmacro %}
{% macro element(list, index) %} coalesce({{ list }}[{{ index }}], 0) {% endmacro %}

{% macro from_centre(x, centre) %} coalesce({{ x }} - {{ centre }}, 0) {% endmacro %}
{% macro powers(xs) %} [{{ xs | join }}{% for x in xs %}, {{ x }} * {{ x }}{% endfor %}] {% endmacro %}
{% macro dot_one(weights, vector) %} list_dot_product({{ weights | doubles }}, {{ vector }}) {% endmacro %}
{% macro parabola(x, square, linear) %} ({{ square }} * {{ x }} + {{ linear }}) * {{ x }} {% endmacro %}

{# Most rows have no gap, and for them the constants are summed already. #}
{% macro presences(numbers) %}
CASE WHEN {{ numbers | join(" ISNULL OR ") }} ISNULL THEN list_transform({{ vector(numbers) }}, lambda nb__x: (nb__x NOTNULL)::DOUBLE) ELSE [] END
{% endmacro %}

{% macro constant(constants, presences) %}
CASE WHEN len({{ presences }}) > 0 THEN {{ dot_one(constants, presences) }} ELSE {{ constants | sum }} END
{% endmacro %}

{# The same for every class at once. Each matrix has a row for each class. #}

{% macro scores(log_priors, given_priors, addends, index) %}
list_transform({{ given_priors or log_priors | doubles }}, lambda nb__log_prior, {{ index }}:
    {{ ([sql("nb__log_prior")] + addends) | total }})
{% endmacro %}

{% macro vector(items) %} [{{ items | join }}]::DOUBLE[] {% endmacro %}

{% macro dot(matrix, vector, index) %} list_dot_product(({{ matrix | matrix }})[{{ index }}], {{ vector }}) {% endmacro %}

{# All the features' values share one row of the matrix, each from an offset of its own. #}
{% macro indexes(lookups) %}
[
{% for lookup, offset in lookups %}
    {{ offset }} + {{ lookup.index | indent }}{{ sep(loop) }}
{% endfor %}
]::BIGINT[]
{% endmacro %}

{% macro looked_up(matrix, indexes, scales, count, index) %}
list_dot_product(list_select(({{ matrix | matrix }})[{{ index }}], {{ indexes }}), {{ scales or ([1] * count) | doubles }})
{% endmacro %}

{% macro centred(numbers, centres, power) %}
{% set x %}(nb__x - ({{ centres | doubles }})[nb__i]){% endset %}
list_transform({{ numbers }}, lambda nb__x, nb__i: coalesce({{ ([x] * power) | join(" * ") }}, 0))
{% endmacro %}

{% macro presences_in(numbers) %}
CASE WHEN list_count({{ numbers }}) < len({{ numbers }}) THEN list_transform({{ numbers }}, lambda nb__x: (nb__x IS NOT NULL)::DOUBLE) ELSE [] END
{% endmacro %}

{% macro where_present(matrix, presences, index) %}
CASE WHEN len({{ presences }}) > 0 THEN {{ dot(matrix, presences, index) }} ELSE ({{ matrix | map("sum") | list | doubles }})[{{ index }}] END
{% endmacro %}

{% macro log_density(x, table, index) %}
{% set mean %}({{ table.means | doubles }})[{{ index }}]{% endset %}
{% set rest %}({{ table.mean_rests | doubles }})[{{ index }}]{% endset %}
{% set variance %}({{ table.variances | doubles }})[{{ index }}]{% endset %}
{{ gaussian.log_density(x, mean, variance, rest) }}
{% endmacro %}
