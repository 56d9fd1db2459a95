{# A cell as a number or a time. NULL means missing. #}

{% macro text(cell) %} {{ cell }}::VARCHAR {% endmacro %}
{% macro first_of(ways) %} {% if ways[1:] %}coalesce({{ ways | join(",\n    ") }}){% else %}{{ ways[0] }}{% endif %} {% endmacro %}

{# NULL is one too. DuckDB would turn list_contains into a join, which loses the rows' order. #}
{% macro is_marker(text, markers, any_case) %}
(list_position({{ markers }},
                {% if any_case %}lower{% endif %}(trim({{ text }}, e' \t')) COLLATE C) NOTNULL)
{% endmacro %}

{% macro refusal(cell, column, wanted) %}
error(concat('nbsql: Column ''', {{ column | value }}, {{ ("' must hold " ~ wanted ~ ", not '") | value }}, {{ cell }}, '''.'))
{% endmacro %}

{% macro number(cell, is_float=true) %}
{% if is_float %}CASE WHEN isfinite({{ cell }}::DOUBLE) THEN {{ cell }}::DOUBLE END{% else %}{{ cell }}::DOUBLE{% endif %}
{% endmacro %}

{# For a cell of any type. Inside CASE, the cast is not pushed into the CSV reader. #}
{% macro any_number(cell, spelt, is_marker, column) %}
{% if spelt %}coalesce(CASE WHEN regexp_full_match(typeof({{ cell }}), '(VARCHAR|ENUM).*') THEN {{ spelt }} END,
            {% endif %}CASE WHEN isfinite(try_cast({{ cell }} AS DOUBLE)) THEN try_cast({{ cell }} AS DOUBLE)
            WHEN try_cast({{ cell }} AS DOUBLE) IS NULL AND NOT {{ is_marker }}
            THEN {{ refusal(cell, column, "a number") }} END{% if spelt %}){% endif %}
{% endmacro %}

{# A spreadsheet's accounting format writes zero as a dash beside the currency. #}
{% macro amount(text, pattern, grouping, negative) %}
CASE WHEN regexp_full_match({{ text }}, '\s*(\p{Sc}\pZ*-|-\pZ*\p{Sc})\s*') THEN 0
                ELSE try_cast(replace(regexp_replace(regexp_extract({{ text }}, {{ pattern | value }}, 1),
                    {{ grouping | value }}, '', 'g'), ',', '.') AS DOUBLE)
                * CASE WHEN regexp_matches({{ text }}, {{ negative | value }}) THEN -1 ELSE 1 END END
{% endmacro %}

{# Unlike a cast, this ignores the TimeZone setting. Infinity becomes NULL. #}
{% macro in_utc(moment) %} make_timestamp(epoch_us({{ moment }})) {% endmacro %}

{% macro on_day_one(clock) %} (DATE '1970-01-01' + {{ clock }}) {% endmacro %}

{% macro any_time(cell, from_text) %}
CASE WHEN typeof({{ cell }}) = 'TIMESTAMP WITH TIME ZONE' THEN make_timestamp(epoch_us(try_cast({{ cell }} AS TIMESTAMPTZ)))
            WHEN regexp_full_match(typeof({{ cell }}), 'DATE|TIMESTAMP.*') THEN make_timestamp(epoch_us(try_cast({{ cell }} AS TIMESTAMP)))
            ELSE {{ from_text }} END
{% endmacro %}

{% macro text_time(parsed, text, is_marker, column) %}
coalesce({{ parsed }},
            CASE WHEN NOT {{ is_marker }}
            THEN {{ refusal(text, column, "a date or time") }} END)
{% endmacro %}

{# A bare cast would read 01/02/03 as the year 1, and drop an offset or a PM. #}
{% macro iso(text) %}
CASE WHEN regexp_full_match({{ text }}, '\s*\d{4}[-/]\d+[-/]\d+([ T][\d:.]+)?\s*') THEN try_cast({{ text }} AS TIMESTAMP)
            WHEN regexp_full_match({{ text }}, '\s*\d{4}-.*:[\d.]+( ?[+-][\d:]+|Z| UTC| \w+/\S+)\s*') THEN make_timestamp(epoch_us(try_cast(
                regexp_replace(replace(replace({{ text }}, ' +', '+'), ' -', '-'), '([ T]\d+:\d\d)([^:])', '\1:00\2') AS TIMESTAMPTZ))) END
{% endmacro %}

{% macro clock(text, pattern) %}
try_strptime(regexp_replace(translate(regexp_extract({{ text }}, {{ pattern | value }}, 1), 'h,', ':.'),
                '(?i)(\.\d{6})\d+|\pZ|\.(m)\.?|(m)\.', '\1\2\3', 'g'),
                ['%H:%M:%S', '%H:%M', '%H:%M:%S.%f', '%I:%M%p', '%I:%M:%S%p', '%I:%M:%S.%f%p', '%I%p'])::TIME
{% endmacro %}

{# Move each moment of a list into the hundred years up to `last_year`, if its year had two digits. #}
{% macro in_century(moments, last_year, always) %}
list_transform({{ moments }}, lambda nb__t: CASE WHEN {{ always }} OR year(nb__t) < 100
                THEN nb__t + to_years(100 * floor(({{ last_year }} - year(nb__t))::DOUBLE / 100)::INTEGER) ELSE nb__t END)[1]
{% endmacro %}

{% macro formatted(text, format, last_year) %}
{% set moments %}[make_timestamp(epoch_us(try_strptime(trim({{ text }}), {{ format | value }})))]{% endset %}
{{ in_century(moments, last_year, "%y" in format) }}
{% endmacro %}

{# The commonest written dates, at a third of the cost of `written`. #}
{% macro numeric(text, formats) %}
CASE WHEN regexp_full_match({{ text }}, '\d+[./]\d+[./]\d{4}[ \d:]*|\d{8}T\d{6}Z?') THEN try_strptime({{ text }}, {{ formats | value }}) END
{% endmacro %}

{# The day, plus the time of day, less the zone's offset. The day is what remains without weekday
   and time, with slashes between its parts; bare points stay, as they never put the month first. #}
{% macro written(text, formats, last_year, time, zones) %}
{% set days %}
list_transform([regexp_replace(
                trim(regexp_replace(trim({{ text }}), {{ (time ~ "|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? |日$") | value }}, '', 'g'), ' ,.'),
                '(?i)(?:(\d)(?:st|nd|rd|th)?(?: of)?|([a-z]{3})(?:r?uary|ch|il|e|y|ust|t|ober|t?ember)?)\.?[-/, 年月]+', '\1\2/', 'g'
            )], lambda nb__day: CASE
                WHEN regexp_full_match({{ text }}, '[\d ,]*') THEN NULL
                WHEN regexp_full_match(nb__day, '\d{4}\D.*') THEN try_strptime(nb__day, ['%Y/%m/%d', '%Y.%m.%d', '%Y/%b/%d'])
                WHEN regexp_full_match(nb__day, '.*(\D\d{4}|[^\d.]\d\d)|\d\d\.\d\d\.\d\d') THEN try_strptime(nb__day, {{ formats | value }})
            END)
{% endset %}
{% set zone %}upper(regexp_extract({{ text }}, {{ time | value }}, 2)){% endset %}
{{ in_century(days, last_year, false) }}::DATE
            + CASE WHEN regexp_matches({{ text }}, {{ time | value }}) THEN {{ clock(text, time) }} ELSE TIME '00:00' END
            - coalesce(to_hours({{ zones | value }}[{{ zone }}]),
                try_cast(regexp_replace({{ zone }}, '^\D*?\+?(-?)(\d\d?):?(\d\d)?$', '\1\2 hours \10\3 minutes') AS INTERVAL), INTERVAL 0 HOURS)
{% endmacro %}
