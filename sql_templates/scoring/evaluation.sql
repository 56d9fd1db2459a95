{# One row of metrics. Everything but the ROC area comes from one small GROUP BY. #}
{% from "data/classes.sql" import typed %}
{% from "scoring/outputs.sql" import all_probabilities, chosen, decided_index %}

{% macro evaluate(chain, classes, decision, largest, roc_auc, stored) %}
{% set predicted %}{{ classes.stored }}[decided]{% endset %}
{{ chain.ctes }},
nb__judged AS {% if not stored %}NOT {% endif %}MATERIALIZED (  -- Each labelled row beside its prediction
    SELECT
        nb__actual AS actual,
        nb__counts_as AS weight,
        list_position({{ classes.stored }}, nb__actual) AS truth,
        nb__choice AS choice,
        {{ decided_index(decision) }} AS decided,
        {{ chosen(decision) }} AS confidence,
        coalesce({{ all_probabilities() }}, [0::DOUBLE]) AS probabilities
    FROM {{ chain.last }} AS r
    WHERE nb__actual IS NOT NULL AND nb__counts_as > 0
),
nb__groups AS MATERIALIZED (
    SELECT
        actual, truth, {{ typed(predicted, classes.stored_type) }} AS predicted,
        least(floor(confidence * 10), 9) AS bin,
        sum(weight)::DOUBLE AS n,
        -- The clip is scikit-learn's: the gap between 1 and the next double.
        sum(weight * -ln(greatest(probabilities[truth], 2.220446049250313e-16))) AS log_loss,
        sum(weight * (list_dot_product(probabilities, probabilities) - 2 * coalesce(probabilities[truth], 0) + 1)) AS brier,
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
        sum(n) AS total,
        coalesce(sum(n) FILTER (actual = predicted), 0) AS correct,
        coalesce(sum(n) FILTER (predicted IS NOT NULL), 0) AS decided,
        coalesce(sum(n) FILTER (truth = {{ largest }}), 0) AS majority,
        sum(log_loss) AS log_loss,
        sum(brier) AS brier
    FROM nb__groups
)
SELECT
    coalesce(total, 0) AS rows,
    correct / total AS accuracy,
    majority / total AS baseline,
    (SELECT avg(recall) FROM nb__per_class WHERE n > 0) AS balanced_accuracy,
    (SELECT avg(f1) FROM nb__per_class) AS macro_f1,
    log_loss / total AS log_loss,
    brier / total / {{ 2 if classes | length == 2 else 1 }} AS brier_score,
    {% if roc_auc %}({{ area(classes) }}){% else %}NULL::DOUBLE{% endif %} AS roc_auc,
    (SELECT sum(abs(hits - confidence)) FROM nb__calibration) / total AS calibration_error,
    decided / total AS coverage,
    correct / nullif(decided, 0) AS decided_accuracy,
    (SELECT list({'class': class, 'rows': n, 'precision': precision, 'recall': recall, 'f1': f1} ORDER BY class ASC) FROM nb__per_class) AS per_class,
    (SELECT list({'actual': actual, 'predicted': predicted, 'rows': n} ORDER BY actual ASC, predicted ASC NULLS LAST) FROM nb__confusion) AS confusion,
    (SELECT list({'rows': n, 'probability': confidence / n, 'accuracy': hits / n} ORDER BY bin ASC NULLS LAST) FROM nb__calibration) AS calibration
FROM nb__overall
{% endmacro %}

{# The chance that a row of the class outranks a row of another; a tie counts half. #}
{% macro area(classes) %}
WITH ranked AS (
            SELECT
                class_index, coalesce(probabilities[class_index], 0) AS p,
                sum(CASE WHEN class_index = truth THEN weight ELSE 0 END)::DOUBLE AS positives,
                sum(weight)::DOUBLE - positives AS negatives
            FROM (
                SELECT *, unnest({% if classes | length == 2 %}[{{ classes.in_label_order[-1] }}]{% else %}range(1, {{ classes | length + 1 }}){% endif %}) AS class_index
                FROM nb__judged
            )
            GROUP BY class_index, p
        ),
        areas AS (
            SELECT sum(positives * (at_or_below - negatives / 2)) / nullif(sum(positives) * sum(negatives), 0) AS area
            FROM (SELECT *, sum(negatives) OVER (PARTITION BY class_index ORDER BY p ASC ROWS UNBOUNDED PRECEDING) AS at_or_below FROM ranked)
            GROUP BY class_index
        )
        SELECT avg(area) FROM areas
{% endmacro %}
