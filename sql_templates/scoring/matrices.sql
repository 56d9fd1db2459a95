{# Terms for every class at once. Each matrix has a row for each class, and gives a list by class. #}
{% import "kinds/gaussian.sql" as gaussian %}

{% macro scores(log_priors, addends, index) %}
list_transform({{ log_priors }}, lambda nb__log_prior, {{ index }}:
    {{ ([sql("nb__log_prior")] + addends) | total }})
{% endmacro %}

{% macro by_class(rows) %} {{ zip(*rows) | list | matrix }} {% endmacro %}
{% macro vector(items) %} [{{ items | join }}]::DOUBLE[] {% endmacro %}

{# In several blocks, a class's weights are a struct with a list for each. #}
{% macro by_class_and_block(blocks) %}{% if blocks[1:] %}{{ blocks | block_matrix }}{% else %}{{ by_class(blocks[0]) }}{% endif %}{% endmacro %}

{% macro block_product(number, vector) %} list_dot_product(nb__own.block{{ number }}, {{ vector }}) {% endmacro %}

{% macro dot_products(matrix, vectors) %}
{% set products = [] %}
{% for vector in vectors %}{% set _ = products.append(block_product(loop.index, vector)) %}{% endfor %}
list_transform({{ matrix }}, lambda nb__own: {% if vectors[1:] %}{{ products | total }}{% else %}list_dot_product(nb__own, {{ vectors[0] }}){% endif %})
{% endmacro %}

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

{% macro listed_factors(amounts, centred) %}
list_concat({{ vector(amounts) }}, {{ centred }}, list_transform({{ centred }}, lambda nb__x: nb__x * nb__x))
{% endmacro %}

{# The sum of the constants of the numbers that a row has. #}
{% macro constants(matrix, totals, cells, numbers) %}
CASE WHEN {% if numbers %}list_position({{ numbers }}, NULL) > 0{% else %}{{ cells | join(" ISNULL OR ") }} ISNULL{% endif %}

    THEN list_transform([list_transform({{ numbers or vector(cells) }}, lambda nb__x: (nb__x NOTNULL)::DOUBLE)],
        lambda nb__present: {{ dot_products(matrix, [sql("nb__present")]) }})[1]
    ELSE {{ totals | doubles }} END
{% endmacro %}

{% macro log_density(x, table, index) %}
{% set mean %}({{ table.means | doubles }})[{{ index }}]{% endset %}
{% set rest %}({{ table.mean_rests | doubles }})[{{ index }}]{% endset %}
{% set variance %}({{ table.variances | doubles }})[{{ index }}]{% endset %}
{{ gaussian.log_density(x, mean, variance, rest) }}
{% endmacro %}
