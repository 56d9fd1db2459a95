{# Terms for every class at once. Each matrix has a row for each class, and gives a list by class. #}
{% import "kinds/gaussian.sql" as gaussian %}

{% macro scores(log_priors, addends, index) %}
list_transform({{ log_priors }}, lambda nb__log_prior, {{ index }}:
    {{ ([sql("nb__log_prior")] + addends) | total }})
{% endmacro %}

{% macro by_class(rows) %} {{ zip(*rows) | list | matrix }} {% endmacro %}
{% macro vector(items) %} [{{ items | join }}]::DOUBLE[] {% endmacro %}
{% macro dot_products(matrix, vector) %} list_transform({{ matrix }}, lambda nb__own: list_dot_product(nb__own, {{ vector }})) {% endmacro %}

{# Values: each feature's lie from an offset of its own. #}
{% macro indexes(leaves, others) %}
{% if leaves %}{{ leaves }}{% if others %} || {% endif %}{% endif %}
{% if others %}[
{% for index, offset in others %}
    {{ offset }} + {{ index | indent }}{{ sep(loop) }}
{% endfor %}
]::BIGINT[]{% endif %}
{% endmacro %}

{% macro scales(amounts) %} {{ vector(amounts | map("default", 1, true)) }} {% endmacro %}

{% macro looked_up(matrix, indexes, scales, count) %}
{% set factors = scales or ([1] * count) | doubles %}
{% if matrix is string %}
list_transform({{ matrix }}, lambda nb__own: list_dot_product(list_transform({{ indexes }}, lambda nb__i: nb__own[nb__i]), {{ factors }}))
{% else %}
[{% for own in zip(*matrix) %}list_dot_product(list_select({{ own | doubles }}, {{ indexes }}), {{ factors }}){{ sep(loop) }}
{% endfor %}]
{% endif %}
{% endmacro %}

{# Numbers: amounts, then each measurement from its centre, then the squares of those. #}
{% macro centred(numbers, parabolas) %}
{% set ranges = parabolas | map(attribute="x.range") | list %}
{% set low %}({{ ranges | map("first") | list | doubles }})[nb__i]{% endset %}
{% set high %}({{ ranges | map("last") | list | doubles }})[nb__i]{% endset %}
{% set x = gaussian.clipped(sql("nb__x"), low, high) if parabolas | selectattr("x.clip") | list else sql("nb__x") %}
list_transform({{ numbers }}, lambda nb__x, nb__i: coalesce({{ x }} - ({{ parabolas | map(attribute="centre") | list | doubles }})[nb__i], 0))
{% endmacro %}

{% macro factors(amounts, centred) %} [{{ (amounts + centred) | join }}{% for x in centred %}, {{ x }} * {{ x }}{% endfor %}]::DOUBLE[] {% endmacro %}

{% macro listed_factors(amounts, centred) %}
list_concat({{ vector(amounts) }}, {{ centred }}, list_transform({{ centred }}, lambda nb__x: nb__x * nb__x))
{% endmacro %}

{# For a row with gaps, the sum of the constants of the numbers that it has. #}
{% macro where_present(matrix, cells, numbers) %}
CASE WHEN {% if numbers %}list_position({{ numbers }}, NULL) > 0{% else %}{{ cells | join(" ISNULL OR ") }} ISNULL{% endif %}

    THEN list_transform([list_transform({{ numbers or vector(cells) }}, lambda nb__x: (nb__x NOTNULL)::DOUBLE)],
        lambda nb__present: {{ dot_products(matrix, sql("nb__present")) }})[1] END
{% endmacro %}

{% macro unless_gaps(with_gaps, totals, index) %}
CASE WHEN {{ with_gaps }} ISNULL THEN {% if index is integer %}{{ totals[index - 1] }}{% else %}({{ totals | doubles }})[{{ index }}]{% endif %} ELSE {{ with_gaps }}[{{ index }}] END
{% endmacro %}

{% macro log_density(x, table, index) %}
{% set mean %}({{ table.means | doubles }})[{{ index }}]{% endset %}
{% set rest %}({{ table.mean_rests | doubles }})[{{ index }}]{% endset %}
{% set variance %}({{ table.variances | doubles }})[{{ index }}]{% endset %}
{{ gaussian.log_density(x, mean, variance, rest) }}
{% endmacro %}
