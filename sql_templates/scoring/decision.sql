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

{# Outputs, over the last step. #}

{# Unless costs chose it, the chosen class's odds are 1. #}
{% macro chosen(rules) %}
{% if rules.costs %}CASE WHEN {{ rules.costs }} IS NULL THEN 1 ELSE r.nb__odds[r.nb__place] END{% else %}1{% endif %} / r.nb__total
{% endmacro %}

{% macro decided_place(rules) %}
{% if rules.min_probability or rules.min_margin %}
CASE
{% for option in ("min_probability", "min_margin") if rules[option] %}
        WHEN {{ rules[option] }} NOT BETWEEN 0 AND 1 THEN {{ refuse(option, "must be from 0 to 1.") }}
{% endfor %}
{% if rules.min_probability %}
        WHEN {{ rules.min_probability }} IS NOT NULL AND {{ chosen(rules) }} < {{ rules.min_probability }} THEN NULL
{% endif %}
{% if rules.min_margin %}
        WHEN {{ rules.min_margin }} IS NOT NULL AND {{ chosen(rules) }} - r.nb__odds[{{ runner_up() }}] / r.nb__total < {{ rules.min_margin }} THEN NULL
{% endif %}
        ELSE r.nb__place
    END
{% else %}
r.nb__place
{% endif %}
{% endmacro %}

{% macro ranking() %} list_grade_up(r.nb__odds, 'DESC') {% endmacro %}
{% macro runner_up() %} list_filter({{ ranking() }}, lambda nb__i: nb__i <> r.nb__place)[1] {% endmacro %}

{% macro prediction(classes, rules) %} {{ classes.typed }}[{{ decided_place(rules) }}] {% endmacro %}

{% macro probability(classes, rules) %}
{% if rules.positive %}
CASE WHEN {{ rules.positive }} IS NULL THEN {{ chosen(rules) }}
        ELSE r.nb__odds[{{ place_of(classes, rules.positive, "positive") }}] / r.nb__total END
{% else %}
{{ chosen(rules) }}
{% endif %}
{% endmacro %}

{% macro all_probabilities() %} list_transform(r.nb__odds, lambda nb__each: nb__each / r.nb__total) {% endmacro %}

{# Keys in label order, which is how people look for them. #}
{% macro by_label(classes, values) %}
MAP(list_select({{ classes.typed }}, {{ classes.in_label_order | integers }}),
        list_select({{ values }}, {{ classes.in_label_order | integers }}))
{% endmacro %}

{% macro probabilities(classes) %} {{ by_label(classes, all_probabilities()) }} {% endmacro %}

{% macro top_classes(classes, k) %}
list_transform({{ ranking() }}[:{{ k }}], lambda nb__i:
        {'class': {{ classes.typed }}[nb__i], 'probability': r.nb__odds[nb__i] / r.nb__total})
{% endmacro %}

{# From the scores themselves, so that it stays finite where a probability rounds to 0 or 1. #}
{% macro log_odds(classes, positive) %}
{% set place %}CASE WHEN {{ positive }} IS NULL THEN {{ classes.in_label_order[-1] }} ELSE {{ place_of(classes, positive, "positive") }} END{% endset %}
{{ infinite_if_impossible(difference(place)) }}
{% endmacro %}
{% macro difference(place) %} (r.nb__scores[{{ place }}] - r.nb__scores[3 - {{ place }}]) {% endmacro %}

{% macro log_joint(classes) %}
{% set score %}nb__score{% endset %}
{% set scores %}list_transform(r.nb__scores, lambda nb__score: {{ infinite_if_impossible(score) }}){% endset %}
{{ by_label(classes, scores) }}
{% endmacro %}

{% macro infinite_if_impossible(x) %}
CASE WHEN abs({{ x }}) > 1e150 THEN sign({{ x }}) * 'inf'::DOUBLE ELSE {{ x }} END
{% endmacro %}
