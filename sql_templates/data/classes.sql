{# Labels. #}

{% macro cast(cell, type) %} {{ cell }}::{{ type }} {% endmacro %}

{# A cell of any type as a label. A CSV reader may have turned yes and no into booleans, and
   pandas turns whole numbers with a gap into floats and the gap into NaN. #}
{% macro convert(cell, target, type, known) %}
CASE
{% if type == "VARCHAR" %}
            WHEN typeof({{ cell }}) = 'BOOLEAN' AND {{ cell }} IS NOT NULL THEN coalesce(
                ({{ known | texts }})[list_position(try_cast({{ known | texts }} AS BOOLEAN[]), try_cast({{ cell }} AS BOOLEAN))],
                {{ cell }}::VARCHAR)
            WHEN typeof({{ cell }}) IN ('DOUBLE', 'FLOAT') THEN nullif(regexp_replace({{ cell }}::VARCHAR, '\.0$', ''), 'nan')
{% else %}
            WHEN isnan(try_cast({{ cell }} AS DOUBLE)) THEN NULL
            WHEN {{ cell }} IS NOT NULL AND try_cast({{ cell }} AS {{ type }}) IS NULL
{% if target.family == "integer" %}
                OR try_cast({{ cell }} AS DOUBLE) % 1 <> 0
{% endif %}
            THEN error(concat({{ ("nbsql: The target '" ~ target.name ~ "' holds labels of type " ~ type ~ ", and '") | value }}, {{ cell }}, ''' is not one.'))
{% endif %}
            ELSE try_cast({{ cell }} AS {{ type }}) END
{% endmacro %}

{% macro by_label(table) %}
SELECT class, class::VARCHAR, n FROM {{ table }} ORDER BY class ASC
{% endmacro %}

{% macro labels(texts, type) %}
({{ texts | texts }}{% if type != "VARCHAR" %}::{{ type }}[]{% endif %})
{% endmacro %}

{% macro enum(members) %} ENUM({{ members | map("value") | join }}) {% endmacro %}

{% macro places(labels, shares) %}
(SELECT unnest({{ labels }}) AS class, unnest(range(1, {{ shares | length + 1 }})) AS place, unnest({{ shares | doubles }}) AS share)
{% endmacro %}
