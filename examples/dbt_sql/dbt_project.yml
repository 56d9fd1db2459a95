# Run `dbt build` in this folder. It needs dbt-duckdb and nbsql.sql, but not the nbsql package.
name: churn
profile: churn
flags:
  send_anonymous_usage_stats: false
  version_check: false

# Defines nb_fit and the other macros, by running the text of the script.
on-run-start: >
  {{ run_query("select content from read_text('../../nbsql.sql')")[0][0] if execute }}

models:
  +materialized: table
