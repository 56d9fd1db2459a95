{# Probabilities and decisions. Options are SQL: in a macro they default to NULL, and DuckDB
   folds away the branches that they do not take. #}

{% macro refuse(option, message) %} error({{ ("nbsql: " ~ option ~ " " ~ message) | value }}) {% endmacro %}

{% macro place_of(classes, label, option) %}
coalesce(
            list_position({{ classes.stored }}, try_cast({{ label }} AS {{ classes.stored_type }})),
            error(concat({{ ("nbsql: " ~ option ~ " names '") | value }}, {{ label }}, ''', which is not a class.')))
{% endmacro %}

{% macro labels_of(classes, map, option) %}
list_transform(map_keys({{ map }}), lambda nb__key: {{ place_of(classes, key(), option) }})
{% endmacro %}
{% macro key() %} nb__key {% endmacro %}

{# Swap the model's log priors for the given ones. #}
{% macro with_priors(classes, priors) %}
{% set given %}{{ priors }}::MAP(VARCHAR, DOUBLE){% endset %}
{% set ordered %}list_select(map_values({{ given }}), list_grade_up({{ labels_of(classes, given, "priors") }}, 'ASC')){% endset %}
CASE
            WHEN {{ priors }} IS NULL THEN r.nb__sums
            WHEN cardinality({{ given }}) <> {{ classes | length }} OR list_min(map_values({{ given }})) < 0 OR abs(list_sum(map_values({{ given }})) - 1) > 1e-6
            THEN {{ refuse("priors", "must give every class a probability, and sum to 1.") }}
{% for prior in classes.priors %}{% if not prior %}
            WHEN {{ ordered }}[{{ loop.index }}] > 0 THEN {{ refuse("priors", "cannot bring back a class that was fitted with a prior of 0. Fit again.") }}
{% endif %}{% endfor %}
            ELSE list_transform(
                list_transform({{ ordered }}, lambda nb__prior, nb__i: CASE WHEN nb__prior > 0 THEN ln(nb__prior / greatest(({{ classes.priors | doubles }})[nb__i], 1e-300)) ELSE -1e200 END),
                lambda nb__shift, nb__i: r.nb__sums[nb__i] + nb__shift)
        END
{% endmacro %}

{# Scores are a list, and may also be `columns`, which are faster unless priors change them. #}
{% macro either(columns, rules, by_columns, by_list) %}
{% if columns and rules.priors %}
CASE WHEN {{ rules.priors }} IS NULL THEN {{ by_columns }} ELSE {{ by_list }} END
{% else %}
{{ by_columns if columns else by_list }}
{% endif %}
{% endmacro %}

{% macro highest(columns, rules) %}
{% set by_columns %}greatest({{ columns | join }}){% endset %}
{% set by_list %}list_max(r.nb__scores){% endset %}
{{ either(columns, rules, by_columns, by_list) }}
{% endmacro %}

{# A row that is impossible under every class has no top, and so no odds, total or place. #}
{% macro possible_top() %} CASE WHEN r.nb__highest BETWEEN -1e150 AND 1e300 THEN r.nb__highest END {% endmacro %}

{# Scores from here up tie, and the order of the classes settles it. #}
{% macro tie_line() %} (r.nb__top - 1e-13) {% endmacro %}

{# exp(score - top) cannot overflow. Tied scores get exactly 1. #}
{% macro odds() %}
CASE WHEN r.nb__top IS NOT NULL
            THEN list_transform(r.nb__scores, lambda nb__score: exp(least(nb__score - {{ tie_line() }}, 0))) END
{% endmacro %}

{% macro total(columns, rules) %}
{% set by_columns %}{% for score in columns %}exp({{ score }} - r.nb__top){{ sep(loop, " + ") }}{% endfor %}{% endset %}
{% set by_list %}list_sum(r.nb__odds){% endset %}
{{ either(columns, rules, by_columns, by_list) }}
{% endmacro %}

{% macro place(classes, columns, rules) %}
{% set by_columns %}{{ columns | length + 1 }} - greatest({% for score in columns %}({{ score }} >= {{ tie_line() }})::INTEGER * {{ loop.revindex }}{{ sep(loop, ", ") }}{% endfor %}){% endset %}
{% set by_list %}list_position(r.nb__odds, 1::DOUBLE){% endset %}
{% if rules.costs %}
CASE WHEN {{ rules.costs }} IS NULL THEN {{ either(columns, rules, by_columns, by_list) }}
            WHEN r.nb__odds IS NOT NULL THEN list_grade_up(list_transform({{ cost_matrix(classes, rules.costs) }},
                lambda nb__costs: round(list_sum(list_transform(nb__costs, lambda nb__cost, nb__i: nb__cost * r.nb__odds[nb__i])), 11)), 'ASC')[1] END
{% else %}
{{ either(columns, rules, by_columns, by_list) }}
{% endif %}
{% endmacro %}

{# For each class one could predict, the cost under each class the row could have. #}
{% macro cost_matrix(classes, costs) %}
{% set given %}{{ costs }}::MAP(VARCHAR, MAP(VARCHAR, DOUBLE)){% endset %}
{% set row %}nb__row_costs{% endset %}
list_transform(range(1, CASE WHEN {{ costs }} IS NULL THEN 1 ELSE {{ classes | length + 1 }} END), lambda nb__predicted:
                list_transform(range(1, {{ classes | length + 1 }}), lambda nb__actual: coalesce(
                    list_transform(map_values({{ given }}), lambda nb__row_costs: map_values(nb__row_costs)[list_position({{ labels_of(classes, row, "costs") }}, nb__predicted)])
                        [list_position({{ labels_of(classes, given, "costs") }}, nb__actual)],
                    (nb__actual <> nb__predicted)::DOUBLE)))
{% endmacro %}
