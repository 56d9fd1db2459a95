{{ config(materialized="table") }}

select * from read_csv('../prospects.csv')
