{# From a text to its terms. Each step knows the one before as `bag`. Empty terms are ignored. #}
{% from "kinds/bag.sql" import unpacked %}

{# One character of a script that is written without spaces. #}
{% macro unspaced() %}[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]\p{M}*{% endmacro %}

{# `fold` narrows full-width letters and digits, and drops soft hyphens and zero-width characters. #}
{% macro normalise(text, lowercase, fold) %}
{% set wide = "０１２３４５６７８９ＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ" %}
{% set invisible %}\x{AD}\x{200B}-\x{200D}\x{2060}\x{FEFF}{% endset %}
{% set folded %}
CASE
    WHEN strlen({{ text }}) = length({{ text }}) OR NOT regexp_matches({{ text }}, '[{{ invisible }}０-９Ａ-Ｚａ-ｚ]') THEN {{ text }}
    ELSE translate(regexp_replace({{ text }}, '[{{ invisible }}]', '', 'g'), {{ wide | value }}, '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz')
END
{% endset %}
{% if lowercase %}lower({% endif %}nfc_normalize({{ folded if fold else text }}){% if lowercase %}){% endif %}
{% endmacro %}

{# A regular expression costs by the match, so match the gaps that are not spaces already, after
   the two commonest. Unicode's classes take milliseconds to compile, which ASCII can spare. #}
{% macro split(text, symbols, is_ascii=false) %}
{% set letter = sql("\\w" if is_ascii else "\\p{L}\\p{M}\\p{N}_") %}
{% if symbols %}
string_split(regexp_replace(replace(replace({{ text }}, ',', ' , '), '.', ' . '), '({{ sql("[^[:^punct:],.]" if is_ascii else "[^\\P{P},.]|\\p{S}") }})|[^{{ letter }} ,.]', ' \1 ', 'g'), ' ')
{% else %}
string_split(regexp_replace(replace(replace({{ text }}, ',', ' '), '.', ' '), '[^{{ letter }} ]+', ' ', 'g'), ' ')
{% endif %}
{% endmacro %}

{# In unspaced scripts each character is a word, and so is each pair: those that start at the
   first character of a run, and those that start at the second. #}
{% macro words(text, symbols, pair_unspaced) %}
{% set is_spaced %}strlen({{ text }}) = length({{ text }}) OR NOT regexp_matches({{ text }}, '{{ unspaced() }}'){% endset %}
{% set apart %}regexp_replace({{ text }}, '{{ unspaced() }}', ' \0 ', 'g'){% endset %}
{% set spaced %}CASE WHEN {{ is_spaced }} THEN {{ text }} ELSE {{ apart }} END{% endset %}
{% if pair_unspaced %}
CASE
    WHEN {{ is_spaced }} THEN {{ split(text, symbols) }}
    ELSE {{ split(apart, symbols) }}
        || regexp_extract_all({{ text }} || ' ' || regexp_replace({{ text }}, '{{ unspaced() }}((?:{{ unspaced() }})*)', ' \1', 'g'), '(?:{{ unspaced() }}){2}')
END
{% else %}
{{ split(spaced, symbols) }}
{% endif %}
{% endmacro %}

{% macro matches(text, pattern) %} regexp_extract_all({{ text }}, {{ pattern | value }}) {% endmacro %}

{# COLUMNS compiles its pattern while binding, where a bad one aborts no transaction. #}
{% macro try_pattern(pattern) %} SELECT COLUMNS({{ ("|" ~ pattern) | value }}) FROM range(0) {% endmacro %}

{# An enum is DuckDB's constant hash set. #}
{% macro without(stop_words) %}
list_filter(bag, lambda word: strlen(word) > 0
{%- if stop_words %} AND try_cast(word AS ENUM({{ stop_words | map("value") | join }})) IS NULL{% endif %})
{% endmacro %}

{% macro runs_of(words) %}
list_transform(bag[{{ words }}:], lambda word, i: {% for back in range(words - 1) %}bag[i + {{ back }}] || ' ' || {% endfor %}word)
{% endmacro %}

{% macro ngrams(longest) %}
CASE WHEN bag IS NOT NULL THEN list_concat(bag{% for words in range(2, longest + 1) %}, {{ runs_of(words) }}{% endfor %}) END
{% endmacro %}

{# Runs of characters in ' word '. Finding the i-th takes i steps, so long words are cut short. #}
{% macro characters(width) %}
flatten(list_transform(
            list_transform(bag, lambda word: ' ' || left(word, 40) || ' '),
            lambda word: list_transform(range(greatest(length(word) - {{ width - 1 }}, 1)), lambda i: substr(word, i + 1, {{ width }}))))
{% endmacro %}

{% macro typical_amount(bag, rows) %}
SELECT sum(nb__weight * amount)::DOUBLE / sum(nb__weight) FROM {{ unpacked(bag, rows, ["nb__weight"], true) }}
{% endmacro %}
