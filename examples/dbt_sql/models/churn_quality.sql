with holdout as (select * from {{ ref('customers') }} where ends_with(id, '0'))
select accuracy, baseline, roc_auc from nb_evaluate('{{ ref("churn_model") }}', 'holdout')
