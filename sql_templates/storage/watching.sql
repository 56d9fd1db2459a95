{# A quick look at new rows. #}

{% macro drawn(rows, count) %} (FROM {{ rows }} USING SAMPLE {{ count }} ROWS (reservoir, 1)) {% endmacro %}

{% macro strange(drift, share) %}
SELECT feature, unseen, out_of_range FROM ({{ drift }}) WHERE drifted AND unseen + out_of_range > {{ share }}
{% endmacro %}
