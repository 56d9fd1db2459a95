{# The search for columns to count together. #}

{# (candidate, strength, levels), strongest first. Strength is the slope of the log-likelihood
   in the candidate's weight, starting from the prior alone. #}
{% macro strengths(sample, contributions, rows, keyed, numbers, keys) %}
WITH surprises AS (
    SELECT
        flatten(list(list_transform({{ sample.shares | doubles }}, lambda share, c: nb__weight * ((c = nb__place)::INTEGER - share)) ORDER BY nb__row ASC)) AS surprise,
        sum(nb__weight) AS weight
    FROM (SELECT nb__row, nb__place, nb__weight FROM {{ sample.examples.relation }})
    WHERE nb__row <= {{ rows }}
),
variety AS (
    SELECT candidate, count(DISTINCT key) AS levels
    FROM (SELECT unnest({{ numbers | integers }}) AS candidate, unnest([{{ keys | map("first") | join }}]) AS key FROM {{ keyed }})
    GROUP BY candidate
)
SELECT candidate, round(list_dot_product(contributions, surprise) / weight, 8) AS strength, levels
FROM {{ contributions }} JOIN variety USING (candidate), surprises
ORDER BY strength DESC, candidate ASC
{% endmacro %}

{# A cell's errors sum to G and their squares to S. Then (G^2 - S) / (S + 5) is about what a
   correction there would gain on new rows, and has mean 0 if the errors are only noise. #}
{% macro best_pairs(residuals, keyed, keys, pairs, binary, most_errors, most_pairs) %}
WITH errors AS (
    SELECT row, place, error
    FROM (SELECT row, unnest(errors) AS error, generate_subscripts(errors, 1) AS place FROM {{ residuals }})
    WHERE abs(error) > 0.05{% if binary %} AND place = 1{% endif %}

    ORDER BY row ASC, place ASC
    LIMIT {{ most_errors }}
),
located AS (
    SELECT
        place, error * error AS square, error,
        unnest(range({{ pairs | length }})) AS pair,
        unnest(list_select(keys, {{ pairs | map("first") | integers }})) AS a,
        unnest(list_select(keys, {{ pairs | map("last") | integers }})) AS b
    FROM errors JOIN (SELECT nb__row AS row, [{{ keys | map("first") | join }}] AS keys FROM {{ keyed }}) USING (row)
),
cells AS (
    SELECT any_value(pair) AS pair, sum(error) AS g, sum(square) AS s, sum(square * square) AS q
    FROM located
    GROUP BY hash(pair, a, b, place)
),
gains AS (
    SELECT
        cells.pair,
        round(sum((g * g - s) / (s + 5)), 6) AS gain,
        sqrt(2 * sum(greatest(s * s - q, 0) / ((s + 5) * (s + 5)))) AS noise
    FROM cells
    GROUP BY cells.pair
)
SELECT pair FROM gains WHERE gain > 4 * noise + 1e-3 ORDER BY gain DESC, pair ASC LIMIT {{ most_pairs }}
{% endmacro %}
