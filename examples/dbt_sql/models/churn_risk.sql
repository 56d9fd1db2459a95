select id, probability as risk
from nb_predict('{{ ref("churn_model") }}', '../prospects.csv', positive := 'yes')
