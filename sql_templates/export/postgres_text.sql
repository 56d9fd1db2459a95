{# The steps of kinds/text.sql in PostgreSQL, whose own classes and cases follow the collation. #}

{% macro functions(alphabet, name) %}
{% set wide = "０１２３４５６７８９ＡＢＣＤＥＦＧＨＩＪＫＬＭＮＯＰＱＲＳＴＵＶＷＸＹＺａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ" %}
{% set body %}
DECLARE
    letters text := '\w';
    signs text := '[:punct:]';
    unspaced text;
    pairs text[] := '{}';
    t text COLLATE "C" := cell;
BEGIN
    IF octet_length(t) > length(t) THEN
        letters := '{{ alphabet.letters }}';
        signs := '{{ alphabet.symbols }}';
        unspaced := '[{{ alphabet.unspaced }}][{{ alphabet.marks }}]*';
        IF fold AND t ~ '[\u00AD\u200B-\u200D\u2060\uFEFF０-９Ａ-Ｚａ-ｚ]' THEN
            t := translate(t, {{ wide | value }} || U&'\00AD\200B\200C\200D\2060\FEFF', '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz');
        END IF;
        t := normalize(t, NFC);
        IF lowercase THEN
            t := translate(t, {{ alphabet.capitals | value }}, {{ alphabet.small | value }});
        END IF;
        IF t ~ unspaced THEN  -- In a script without spaces each character is a word, and so is each pair.
            IF pair_unspaced THEN
                pairs := ARRAY(SELECT (regexp_matches(
                    t || ' ' || regexp_replace(t, unspaced || '((?:' || unspaced || ')*)', ' \1', 'g'), unspaced || unspaced, 'g'))[1]);
            END IF;
            t := regexp_replace(t, unspaced, ' \& ', 'g');
        END IF;
    END IF;
    IF lowercase THEN
        t := lower(t);
    END IF;
    IF symbols THEN
        t := regexp_replace(t, '[' || signs || ']', ' \& ', 'g');
        letters := letters || signs;
    END IF;
    RETURN array_remove(string_to_array(regexp_replace(t, '[^' || letters || ' ]+', ' ', 'g'), ' '), '') || pairs;
END
{% endset %}
-- A text's words. The classes of characters are DuckDB's, so that the locale changes nothing.
CREATE FUNCTION {{ name("words") }}(cell text, lowercase boolean, fold boolean, symbols boolean, pair_unspaced boolean)
RETURNS text[] LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
{{ body }}$$;
SELECT normalize('Text needs a UTF8 database.') AS "Encoding" WHERE normalize('é') = '';
{% endmacro %}

{% macro terms(text, options, stop_words, name) %}
{% set symbols = options.model == "balanced" %}
{% set in_sequence = options.ngrams > 1 or options.terms == "pairs" %}
{% set words %}
unnest({{ name("words") }}({{ text }}, {{ options.lowercase }}, {{ options.fold }}, {{ symbols }}, {{ not (in_sequence or symbols) }})) WITH ORDINALITY AS words(word, place)
{% endset %}
{% set kept %}{% if stop_words %}WHERE word NOT IN ({{ stop_words | join }}){% endif %}{% endset %}
{% if options.terms == "characters" %}
SELECT substr(' ' || left(word, 40) || ' ', generate_series(1, greatest(least(length(word), 40) - 1, 1)), 4) AS value, 1::float8 AS amount
FROM {{ words }} {{ kept }}
{% elif in_sequence %}
SELECT unnest(ARRAY[
{% for length in ([2] if options.terms == "pairs" else range(1, options.ngrams + 1)) %}
    word{% for ahead in range(1, length) %} || ' ' || lead(word, {{ ahead }}) OVER in_order{% endfor %}{{ sep(loop) }}
{% endfor %}
]) AS value, 1::float8 AS amount
FROM {{ words }} {{ kept }}
WINDOW in_order AS (ORDER BY place)
{% else %}
SELECT word AS value, 1::float8 AS amount FROM {{ words }} {{ kept }}
{% endif %}
{% endmacro %}
