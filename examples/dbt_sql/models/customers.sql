-- Left to itself, the CSV reader turns the labels yes and no into booleans.
select * from read_csv('../customers.csv', types = {'churned': 'VARCHAR'})
