{# The values that a file's cells stand for. Each is NULL for text that it cannot read. #}

{% macro converted(relation, names, values) %}
(
SELECT
{% for name in names %}
    {% if name in values %}{{ values[name] }} AS {% endif %}{{ name | name }}{{ sep(loop) }}
{% endfor %}
FROM {{ relation }}
)
{% endmacro %}

{# No-break spaces become spaces. Looking first spares the copying of a tidy cell. #}
{% macro trimmed(text) %}
CASE WHEN {{ text }} COLLATE C < '!' AND strlen({{ text }}) > 0 OR contains({{ text }}, chr(160))
        OR suffix({{ text }}, ' ') OR suffix({{ text }}, chr(9))
    THEN nullif(trim(replace({{ text }}, chr(160), ' '), ' ' || chr(9)), '') ELSE {{ text }} END
{% endmacro %}

{% macro unless(is_gap, value) %} CASE WHEN NOT {{ is_gap }} THEN {{ value }} END {% endmacro %}
{% macro boolean(text) %} try_cast(trim({{ text }}) AS BOOLEAN) {% endmacro %}
{% macro whole(number) %} {{ number }}::BIGINT {% endmacro %}

{# A cast is far quicker than `spelt`, and reads most cells. #}
{% macro double(text, mark, spelt) %}
{% if mark == "," %}
coalesce(CASE WHEN NOT contains({{ text }}, '.') THEN try_cast(replace({{ text }}, ',', '.') AS DOUBLE) END, {{ spelt }})
{% else %}
coalesce(try_cast({{ text }} AS DOUBLE){% if spelt %}, {{ spelt }}{% endif %})
{% endif %}
{% endmacro %}

{# A cast alone would round 1.5 and respell 007. #}
{% macro integer(text, surveyed) %}
{% if surveyed %}
try_cast({{ text }} AS BIGINT)
{% else %}
CASE WHEN try_cast({{ text }} AS BIGINT)::VARCHAR = {{ text }} THEN try_cast({{ text }} AS BIGINT) END
{% endif %}
{% endmacro %}

{% macro day(moment, surveyed) %}
{% if surveyed %}
({{ moment }})::DATE
{% else %}
list_transform([{{ moment }}], lambda nb__m: CASE WHEN nb__m::TIME = TIME '00:00' THEN nb__m::DATE END)[1]
{% endif %}
{% endmacro %}

{# A gap is missing even if it parses, as -999 does; a marker is missing if it does not.
   The outer CASE also keeps DuckDB 2.0 from pushing the cast into its CSV reader, where it raises. #}
{% macro checked(text, parsed, is_gap, is_marker, before, after) %}
CASE WHEN {% if is_gap %}NOT {{ is_gap }}{% else %}{{ text }} IS NOT NULL{% endif %} THEN coalesce(
        {{ parsed }},
        CASE WHEN NOT {{ is_marker or false }} THEN error({{ before | value }} || {{ text }} || {{ after | value }}) END
    ) END
{% endmacro %}
