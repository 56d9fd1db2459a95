{# Reasons in the stored macro `explain`. Its terms add up to the scores, so it can choose the
   class itself, and needs no second copy of the model's numbers. #}
{% from "scoring/decision.sql" import refuse %}
{% from "scoring/ranking.sql" import positive_index %}

{# `nb__terms`; or with `in_favour` or `against`, that many of them for each row, as the evidence
   for one class over the likeliest other. DuckDB drops the branch that is not wanted. #}
{% macro all_or_reasons(classes, in_favour, against, positive) %}
{% set wanted %}({{ in_favour }} IS NOT NULL OR {{ against }} IS NOT NULL OR {{ positive }} IS NOT NULL){% endset %}
(
    FROM nb__terms WHERE NOT {{ wanted }}
    UNION ALL
    SELECT
        nb__row, first,
        row_number() OVER (PARTITION BY nb__row ORDER BY round(evidence, 9) DESC, nb__feature DESC, nb__value DESC NULLS LAST) AS place,
        nb__feature, nb__value, evidence
    FROM (
        SELECT nb__row, first, nb__feature, nb__value, sum(CASE WHEN nb__index = first THEN nb__contribution ELSE -nb__contribution END) AS evidence
        FROM nb__terms JOIN (
            SELECT *, {{ positive_index(classes, positive, sql("ranked[1]")) }} AS first
            FROM (
                SELECT nb__row, list(nb__index ORDER BY round(score, 11) DESC, nb__index ASC) AS ranked
                FROM (SELECT nb__row, nb__index, sum(nb__contribution) AS score FROM nb__terms GROUP BY ALL)
                GROUP BY nb__row
                HAVING max(score) > -1e150
            )
        ) USING (nb__row)
        WHERE {{ wanted }} AND nb__rank > 0 AND nb__index IN (first, ranked[CASE WHEN ranked[1] = first THEN 2 ELSE 1 END])
        GROUP BY ALL
    )
    QUALIFY CASE
        WHEN coalesce(least({{ in_favour }}, {{ against }}), 0) < 1 THEN {{ refuse("reasons", "or against must be a number of at least 1.") }}
        WHEN evidence > 0 THEN place <= {{ in_favour }}
        WHEN evidence < 0 THEN count(*) OVER (PARTITION BY nb__row) - place < {{ against }} END
)
{% endmacro %}
