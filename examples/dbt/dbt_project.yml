# Run `dbt build` in this folder.
name: churn
profile: churn
flags:
  send_anonymous_usage_stats: false
  version_check: false
