with training as (select * from {{ ref('customers') }} where not ends_with(id, '0'))
select * from nb_fit('training', 'churned')
