{# The terms of a score as rows. Summed by row and class, they are the scores again. #}
{% from "scoring/outputs.sql" import infinite_if_impossible, runner_up %}
{% from "scoring/joins.sql" import by_term %}

{% macro every_place(classes) %} range(1, {{ classes + 1 }}) {% endmacro %}
{% macro choice_and_runner_up() %} [r.nb__place, {{ runner_up() }}] {% endmacro %}

{% macro log_prior(log_priors) %} ({{ log_priors | doubles }})[nb__at] {% endmacro %}

{% macro inline(part) %}
{% for lookup in part.lookups %}
({{ lookup.rows | matrix }})[{{ lookup.index }}][nb__at]{% if lookup.scale %} * {{ lookup.scale }}{% endif %} +
{%- endfor %}
{% for product in part.products %}
({{ product.weights | doubles }})[nb__at] * {{ product.term }} +
{%- endfor %} 0::DOUBLE
{% endmacro %}

{% macro cells(cells) %}
{% if cells[1:] %}
concat_ws(', '{% for cell in cells %}, coalesce({{ cell }}::VARCHAR, '(missing)'){% endfor %})
{% else %}
{{ cells[0] }}
{% endif %}
{% endmacro %}

{% macro kept(keep, always) %}
COLUMNS(list_concat({{ keep }}::VARCHAR[], {{ always | value }}))
{% endmacro %}

{# (kept columns, nb__row, nb__at, nb__first, nb__line). `nb__first` marks the first place. #}
{% macro lines(lines, joins, places, classes, keep) %}
{% set carried = kept(keep, ["nb__row", "nb__at", "nb__first"]) %}
nb__asked AS NOT MATERIALIZED (
    SELECT *, nb__at = nb__places[1] AS nb__first
    FROM (SELECT *, unnest(nb__places) AS nb__at FROM (SELECT *, {{ places }} AS nb__places FROM nb__last AS r))
),
nb__lines AS (
    SELECT {{ carried }}, unnest([
{% for line in lines %}
        {'rank': {{ line.rank }}, 'feature': {{ line.feature | value }}, 'value': ({{ line.value }})::VARCHAR, 'contribution': {{ line.contribution }}},
{% endfor %}
    ]) AS nb__line
    FROM nb__asked AS r
{% for rank, join in joins %}
    UNION ALL
    SELECT {{ carried }}, {'rank': {{ rank }}, 'feature': nb__feature, 'value': nb__value, 'contribution': nb__contributions[nb__at]}
    FROM nb__asked JOIN (
        SELECT
            nb__row, contributions AS nb__contributions,
{% if join.feature is none %}
            feature AS nb__feature, shown AS nb__value
{% else %}
            {{ join.feature | value }} AS nb__feature, {% if join.shown %}{{ join.shown }}{% else %}value{% endif %} AS nb__value
{% endif %}
        FROM ({{ by_term(join, classes) }})
    ) USING (nb__row)
{% endfor %}
)
{% endmacro %}

{% macro explain(chain, lines, classes, keep, names, ordered) %}
{% set contribution %}nb__line.contribution{% endset %}
{% set wanted %}list_transform({{ keep }}::VARCHAR[], lambda nb__kept: lower(nb__kept)){% endset %}
{{ chain }},
{{ lines }}
SELECT
    * EXCLUDE (nb__row, nb__at, nb__first, nb__line),
    CASE
        WHEN list_has_any({{ wanted }}, {{ names | value }})
        THEN error('nbsql: keep names a column like an output. Rename it in a CTE or view, with SELECT * EXCLUDE (...) or RENAME.')
        ELSE nb__row END AS {{ names[0] | name }},
    nb__line.feature AS {{ names[1] | name }},
    nb__line.value AS {{ names[2] | name }},
    {{ classes.typed }}[nb__at] AS {{ names[3] | name }},
    {{ infinite_if_impossible(contribution) }} AS {{ names[4] | name }}
FROM nb__lines
{% if ordered %}
ORDER BY nb__row ASC, nb__at ASC, nb__line.rank ASC, nb__line.feature ASC, nb__line.value ASC
{% endif %}
{% endmacro %}

{# A value's evidence is what it adds to the log-odds of the choice over the runner-up. #}
{% macro reasons(lines, in_favour, against) %}
{% set evidence %}sum(CASE WHEN nb__first THEN 1 ELSE -1 END * nb__line.contribution){% endset %}
{{ lines }},
nb__evidence AS (
    SELECT nb__row, {
        'feature': nb__line.feature, 'value': nb__line.value, 'evidence': {{ infinite_if_impossible(evidence) }}
    } AS reason
    FROM nb__lines
    WHERE nb__line.rank > 0
    GROUP BY nb__row, nb__line.rank, nb__line.feature, nb__line.value
),
nb__reasons AS (
    SELECT
        nb__row,
{% if in_favour %}
        max_by(reason, (round(reason.evidence, 9), reason.feature, reason.value), {{ [in_favour, 100000] | min }}) FILTER (reason.evidence > 0) AS nb__in_favour,
{% endif %}
{% if against %}
        min_by(reason, (round(reason.evidence, 9), reason.feature, reason.value), {{ [against, 100000] | min }}) FILTER (reason.evidence < 0) AS nb__against,
{% endif %}
    FROM nb__evidence
    GROUP BY nb__row
)
{% endmacro %}

{% macro in_favour() %} coalesce(nb__in_favour, []) {% endmacro %}
{% macro against() %} coalesce(nb__against, []) {% endmacro %}
