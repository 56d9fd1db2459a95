{{ config(materialized="table") }}

-- depends_on: {{ ref('churn_model') }}
select id, nb_churn.probability(p, 'yes') as risk
from {{ ref('prospects') }} as p
