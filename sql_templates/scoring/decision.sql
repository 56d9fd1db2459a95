{# P(class) = exp(score - top) / the sum of those, and the class to choose. Options are SQL: in a
   macro they default to NULL, and DuckDB folds away the branches that they do not take. #}

{% macro refuse(option, message) %} error({{ ("nbsql: " ~ option ~ " " ~ message) | value }}) {% endmacro %}

{% macro index_of(classes, label, option) %}
coalesce(list_position({{ classes.stored }}, try_cast({{ label }} AS {{ classes.stored_type }}){% if classes.stored_type == "VARCHAR" %} COLLATE C{% endif %}), error(concat({{ ("nbsql: " ~ option ~ " names '") | value }}, {{ label }}, ''', which is not a class.')))
{% endmacro %}

{% macro indexes_of(classes, map, option) %}
list_transform(map_keys({{ map }}), lambda nb__key: {{ index_of(classes, sql("nb__key"), option) }})
{% endmacro %}

{% macro log_priors(classes, priors, own, impossible) %}
{% set given %}{{ priors }}::MAP(VARCHAR, DOUBLE){% endset %}
CASE WHEN {{ priors }} IS NULL THEN {{ own | doubles }}
    WHEN cardinality({{ given }}) <> {{ classes | length }} OR list_min(map_values({{ given }})) < 0 OR abs(list_sum(map_values({{ given }})) - 1) > 1e-6 THEN {{ refuse("priors", "must give every class a probability, and sum to 1.") }}
    ELSE list_transform(list_select(map_values({{ given }}), list_grade_up({{ indexes_of(classes, given, "priors") }}, 'ASC')), lambda nb__prior: CASE WHEN nb__prior > 0 THEN ln(nb__prior) ELSE {{ impossible }} END) END
{% endmacro %}

{% macro listed(columns) %} [{{ columns | join }}] {% endmacro %}

{% macro top(columns) %}{% if columns %}greatest({{ columns | join }}){% else %}list_max(r.nb__scores){% endif %}{% endmacro %}

{# exp(score - top) cannot overflow. Passing through 2048 rounds to about 1e-13, so that scores
   which differ only by the order of their sums tie. #}
{% macro odds(score) %} exp({{ score }} - r.nb__top + 2048 - 2048) {% endmacro %}

{% macro is_possible() %} r.nb__top BETWEEN -1e150 AND 1e300 {% endmacro %}
{% macro if_possible(result) %} CASE WHEN {{ is_possible() }} THEN {{ result }} END {% endmacro %}

{% macro unnormalised() %}
{% set each %}list_transform(r.nb__scores, lambda nb__score: {{ odds(sql("nb__score")) }}){% endset %}
{{ if_possible(each) }}
{% endmacro %}

{% macro total() %} list_sum(r.nb__unnormalised) {% endmacro %}
{% macro likeliest() %} list_position(r.nb__unnormalised, 1) {% endmacro %}

{% macro sum_of(columns) %} {{ columns | total }} {% endmacro %}

{% macro first_best(columns) %}
CASE WHEN NOT {{ is_possible() }} THEN NULL{% for each in columns %} WHEN {{ each }} = 1 THEN {{ loop.index }}{% endfor %} END
{% endmacro %}

{# From the threshold up the positive class, and below it the likeliest other. #}
{% macro choice(classes, decision, needs) %}
{% if decision.threshold %}
{% set positive = index_of(classes, decision.positive, "positive") %}
CASE WHEN {{ decision.threshold }} IS NULL THEN {{ cheapest(classes, decision.costs) }}
        WHEN {{ decision.positive }} IS NULL{% if decision.costs %} OR {{ decision.costs }} IS NOT NULL{% endif %} THEN {{ refuse("threshold", needs) }}
        WHEN {{ decision.threshold }} NOT BETWEEN 0 AND 1 THEN {{ refuse("threshold", "must be from 0 to 1.") }}
        WHEN r.nb__unnormalised[{{ positive }}] / r.nb__total >= {{ decision.threshold }} THEN {{ positive }}
        ELSE {{ likeliest_besides(positive) }} END
{% else %}
{{ cheapest(classes, decision.costs) }}
{% endif %}
{% endmacro %}

{% macro ranking() %} list_grade_up(r.nb__unnormalised, 'DESC') {% endmacro %}
{% macro likeliest_besides(index) %} list_filter({{ ranking() }}, lambda nb__i: nb__i <> {{ index }})[1] {% endmacro %}

{# The likeliest class, or under costs that of the least expected cost. Unlisted mistakes cost 1. #}
{% macro cheapest(classes, costs) %}
{% set given %}{{ costs or sql("NULL") }}::MAP(VARCHAR, MAP(VARCHAR, DOUBLE)){% endset %}
{% if not costs %}
r.nb__likeliest
{% else %}
CASE WHEN {{ costs }} IS NULL THEN r.nb__likeliest WHEN r.nb__unnormalised IS NOT NULL THEN list_grade_up(list_transform(
    list_transform(range(1, CASE WHEN {{ costs }} IS NULL THEN 1 ELSE {{ classes | length + 1 }} END), lambda nb__predicted: list_transform(range(1, {{ classes | length + 1 }}), lambda nb__truth: coalesce(
        list_transform(map_values({{ given }}), lambda nb__listed: map_values(nb__listed)[list_position({{ indexes_of(classes, sql("nb__listed"), "costs") }}, nb__predicted)])[list_position({{ indexes_of(classes, given, "costs") }}, nb__truth)],
        (nb__truth <> nb__predicted)::DOUBLE))),
    lambda nb__costs: round(list_sum(list_transform(nb__costs, lambda nb__cost, nb__i: nb__cost * r.nb__unnormalised[nb__i])), 11)), 'ASC')[1] END
{% endif %}
{% endmacro %}
