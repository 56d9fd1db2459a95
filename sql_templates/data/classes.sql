{# Labels. COLLATE C keeps `us` and `US` apart under any default_collation. #}
{% from "data/casts.sql" import as_text %}

{% macro typed(cell, type) %} {{ cell }}::{{ type }}{% if type == "VARCHAR" %} COLLATE C{% endif %} {% endmacro %}

{% macro from_utc(moment, type) %}
({{ moment }}::VARCHAR{% if "ZONE" in type %} || '+00'{% endif %})::{{ type }}
{% endmacro %}

{# A CSV reader may have turned yes and no into booleans, and pandas turns whole numbers with a
   gap into floats and the gap into NaN. #}
{% macro as_text_label(cell, known) %}
CASE
    WHEN typeof({{ cell }}) = 'BOOLEAN' AND {{ cell }} IS NOT NULL THEN coalesce(
        ({{ known | texts }})[list_position(try_cast({{ known | texts }} AS BOOLEAN[]), try_cast({{ cell }} AS BOOLEAN))],
        {{ cell }}::VARCHAR)
    WHEN typeof({{ cell }}) IN ('DOUBLE', 'FLOAT') THEN nullif(regexp_replace({{ cell }}::VARCHAR, '\.0$', ''), 'nan')
    ELSE {{ cell }}::VARCHAR
END COLLATE C
{% endmacro %}

{% macro as_label(cell, target, type) %}
CASE
    WHEN isnan(try_cast({{ cell }} AS DOUBLE)) THEN NULL
    WHEN {{ cell }} IS NOT NULL AND try_cast({{ cell }} AS {{ type }}) IS NULL
{% if target.family == "integer" %}
        OR try_cast({{ cell }} AS DOUBLE) % 1 <> 0
{% endif %}
    THEN error(concat({{ ("nbsql: The target '" ~ target.name ~ "' holds labels of type " ~ type ~ ", and '") | value }}, {{ cell }}, ''' is not one.'))
    ELSE try_cast({{ cell }} AS {{ type }})
END
{% endmacro %}

{% macro by_label(table) %}
SELECT class, {{ as_text(sql("class")) }}, n FROM {{ table }} ORDER BY class ASC
{% endmacro %}

{% macro labels(texts, type) %}
({{ texts | texts }}{% if type != "VARCHAR" %}::{{ type }}[]{% endif %})
{% endmacro %}

{% macro enum_labels(texts, members) %}
({{ texts | texts }}::ENUM({{ members | map("value") | join }})[])
{% endmacro %}

{% macro relation(labels, type, shares) %}
(SELECT {{ typed(sql("label"), type) }} AS class, class_index, ({{ shares | doubles }})[class_index] AS share
    FROM (SELECT unnest({{ labels }}) AS label, unnest(range(1, {{ shares | length + 1 }})) AS class_index))
{% endmacro %}
