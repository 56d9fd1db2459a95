{# A row's leaf, by its number; NULL where a gap leaves a question unanswered. #}

{% macro branch(split, cell, yes, no) %}
{% set test %}{% if not split.levels %}{{ cell }} <= {{ split.edge }}{% elif split.levels[1:] %}list_contains({{ split.levels | texts }}, {{ cell }}){% else %}{{ cell }} = {{ split.levels[0] | value }}{% endif %}{% endset %}
CASE WHEN {{ test }}{% if split.missing %} OR {{ cell }} IS NULL{% endif %} THEN {{ yes }}
{% if split.missing is none %}WHEN {{ cell }} IS NOT NULL THEN{% else %}ELSE{% endif %} {{ no }} END
{% endmacro %}

{# For each split, the node that the row would go on to. Leaves follow the splits, and lead to
   themselves. `asked` is the position of each split's cell. #}
{% macro next_nodes(splits, nodes, asked, cells, is_level) %}
{% set numbers %}[{% for cell in cells %}{{ sql("NULL") if is_level[loop.index0] else cell }}{{ sep(loop, ", ") }}{% endfor %}]::DOUBLE[]{% endset %}
{% set levels %}[{% for cell in cells %}{{ cell if is_level[loop.index0] else sql("NULL") }}{{ sep(loop, ", ") }}{% endfor %}]::VARCHAR[]{% endset %}
list_transform([{'numbers': {{ numbers }}, 'levels': {{ levels }}}], lambda nb__both: list_transform(
    list_transform({{ asked | integers }}, lambda nb__cell, nb__i: coalesce(
        nb__both.numbers[nb__cell] <= ({{ splits | map(attribute="edge") | map("default", 0, true) | list | doubles }})[nb__i],
        list_contains(({{ splits | map(attribute="levels") | list | text_lists }})[nb__i], nb__both.levels[nb__cell] COLLATE C),
        ({{ splits | map(attribute="missing") | list | booleans }})[nb__i])),
    lambda nb__yes, nb__i: ({{ nodes | sum(start=[]) | integers }})[2 * nb__i - nb__yes::BIGINT]))[1]
    || range({{ splits | length + 1 }}, {{ 2 * splits | length + 2 }})
{% endmacro %}

{% macro walk(next, depth, splits) %}
{% for _ in range(depth) %}{{ next }}[{% endfor %}1{% for _ in range(depth) %}]{% endfor %} - {{ splits }}
{% endmacro %}
