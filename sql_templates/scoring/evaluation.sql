{# One row of metrics. All but those of the ranking come from one small GROUP BY. #}
{% from "data/classes.sql" import typed %}
{% from "scoring/curve.sql" import curve_columns, points %}
{% from "scoring/decision.sql" import refuse %}
{% from "scoring/judged.sql" import log_loss %}
{% from "scoring/ranking.sql" import areas %}

{% macro predicted(classes) %}
{% set label %}{{ classes.stored }}[decided]{% endset %}
{{ typed(label, classes.stored_type) }}
{% endmacro %}

{% macro evaluate(judged, metrics) %}
{{ judged }},
{{ metrics }}
{% endmacro %}

{# One stored macro gives both, since another would hold the model's numbers again. DuckDB drops
   the branch that is not wanted. #}
{% macro metrics_or_curve(judged, metrics, positive, wanted) %}
{% set needed %}coalesce({{ positive }}, CASE WHEN {{ wanted }} THEN {{ refuse("curve", "needs positive, the class that it is for.") }} END){% endset %}
{{ judged }},
nb__metrics AS (WITH {{ metrics | indent }}),
{{ points([needed]) }}
SELECT COLUMNS(lambda nb__name: list_contains(['threshold', 'flagged', 'precision', 'recall', 'false_positive_rate', 'lift'], nb__name) = {{ wanted }})
FROM (
    FROM nb__metrics WHERE NOT {{ wanted }}
    UNION ALL BY NAME
    SELECT {{ curve_columns() }} FROM nb__points WHERE {{ wanted }} AND p IS NOT NULL
) AS either
ORDER BY either.flagged ASC, 1 DESC
{% endmacro %}

{# From `nb__judged`. `count` is that of the classes; `last`, `largest` and `positive` are class indexes. #}
{% macro metrics(predicted, count, last, largest, roc_auc, positive=none, weighted=false) %}
nb__groups AS MATERIALIZED (
    SELECT
        actual, truth, {{ predicted }} AS predicted,
        least(floor(confidence * 10), 9) AS bin,
        sum(weight)::DOUBLE AS n,
        sum(weight * {{ log_loss() }}) AS log_loss,
        sum(weight * (coalesce(list_dot_product(probabilities, probabilities), 0) - 2 * coalesce(probabilities[truth], 0) + 1)) AS brier,
        sum(weight * coalesce(confidence, 0)) AS confidence,
        sum(CASE WHEN choice = truth THEN weight ELSE 0 END)::DOUBLE AS hits
    FROM nb__judged
    GROUP BY actual, truth, decided, bin
),
nb__confusion AS (SELECT actual, predicted, sum(n) AS n FROM nb__groups GROUP BY ALL),
nb__per_class AS (
    SELECT
        class, sum(actual) AS n,
        coalesce(sum(hit) / nullif(sum(predicted), 0), 0) AS precision,
        coalesce(sum(hit) / nullif(sum(actual), 0), 0) AS recall,
        2 * sum(hit) / (sum(actual) + sum(predicted)) AS f1
    FROM (
        SELECT actual AS class, n AS actual, 0 AS predicted, CASE WHEN c.actual = c.predicted THEN n ELSE 0 END AS hit FROM nb__confusion AS c
        UNION ALL
        SELECT c.predicted, 0, n, 0 FROM nb__confusion AS c WHERE c.predicted IS NOT NULL
    )
    GROUP BY class
),
nb__calibration AS (
    SELECT bin, sum(n) AS n, sum(confidence) AS confidence, sum(hits) AS hits FROM nb__groups GROUP BY bin
),
nb__overall AS (
    SELECT
        sum(n) AS total, count(DISTINCT actual) AS labels,
        coalesce(sum(n) FILTER (actual = predicted), 0) AS correct,
        coalesce(sum(n) FILTER (predicted IS NOT NULL), 0) AS decided,
        coalesce(sum(n) FILTER (truth = {{ largest }}), 0) AS majority,
        sum(log_loss) AS log_loss,
        sum(brier) AS brier
    FROM nb__groups
){% if roc_auc %},
{% set rarer %}CASE WHEN {{ count }} = 2 THEN 3 - {{ largest }} END{% endset %}
{{ areas(count, last, positive or rarer, weighted) }}
{%- endif %}

SELECT
    coalesce(total, 0) AS rows,
    correct / total AS accuracy,
    majority / total AS baseline,
    (SELECT avg(recall) FROM nb__per_class WHERE n > 0) AS balanced_accuracy,
    (SELECT avg(f1) FROM nb__per_class) AS macro_f1,
    log_loss / total AS log_loss,
    brier / total / CASE WHEN {{ count }} = 2 THEN 2 ELSE 1 END AS brier_score,
    {% if not roc_auc %}NULL::DOUBLE AS {% endif %}roc_auc,
    (SELECT sum(abs(hits - confidence)) FROM nb__calibration) / total AS calibration_error,
    decided / total AS coverage,
    correct / nullif(decided, 0) AS decided_accuracy,
    (SELECT list({'class': class, 'rows': n, 'precision': precision, 'recall': recall, 'f1': f1} ORDER BY class ASC) FROM nb__per_class) AS per_class,
    (SELECT list({'actual': actual, 'predicted': predicted, 'rows': n} ORDER BY actual ASC, predicted ASC NULLS LAST) FROM nb__confusion) AS confusion,
    (SELECT list({'rows': n, 'probability': confidence / n, 'accuracy': hits / n} ORDER BY bin ASC NULLS LAST) FROM nb__calibration) AS calibration,
    {% if not roc_auc %}NULL::DOUBLE AS {% endif %}average_precision
FROM nb__overall{% if roc_auc %}, nb__ranking{% endif %}

{% endmacro %}
