{# nbsql.sql, which trains with no Python. It knows no column, so what Python decides elsewhere is
   data here. `rules` holds the thresholds and patterns that the two share. #}
{% import "standalone/columns.sql" as columns %}
{% import "standalone/cells.sql" as cells %}
{% import "standalone/values.sql" as values %}
{% import "standalone/model.sql" as model %}
{% import "standalone/matching.sql" as matching %}
{% import "standalone/learning.sql" as learning %}
{% import "standalone/planning.sql" as planning %}
{% import "standalone/predicting.sql" as predicting %}
{% import "standalone/scoring.sql" as scoring %}

{% macro script(rules) %}
-- Naive Bayes for any table, in DuckDB 1.5 or 2.x. Written by `nbsql macros`.
--
--   CREATE TABLE m AS FROM nb_fit('customers', 'churned');
--   FROM nb_predict('m', 'prospects');
--   FROM nb_evaluate('m', 'holdout');
--   CREATE TABLE m2 AS FROM nb_update('m', 'new_rows');
--
-- Those four come last. The macros before them, named nb__..., are their steps, and hand each other
-- tables by name. COLLATE C and ASC keep the connection's settings from changing an answer.

-- 1. Columns ------------------------------------------------------------------------------------

{{ columns.columns(rules) }}

-- 2. From rows to levels, bins, words and numbers -----------------------------------------------

{{ cells.cells() }}

{{ values.values(rules) }}

-- 3. Choosing the features ----------------------------------------------------------------------

{{ planning.asked(rules) }}

{{ planning.planned(rules) }}

-- 4. Counting and smoothing ---------------------------------------------------------------------

{{ model.smoothed(rules) }}

-- 5. New rows, as a model reads them ------------------------------------------------------------

{{ matching.matched(rules) }}

{{ matching.spellings() }}

{{ matching.labels() }}

-- 6. Scoring ------------------------------------------------------------------------------------

{{ scoring.scored() }}

-- 7. The macros to call -------------------------------------------------------------------------

{{ learning.fit(rules) }}

{{ predicting.predict() }}

{{ predicting.evaluate() }}

{{ learning.update() }}
{% endmacro %}
