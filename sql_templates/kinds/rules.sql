{# A row's leaf, by its number; NULL where a gap or an unknown level leaves a question open. #}

{% macro branch(split, cell, yes, no) %}
{% set test %}{% if split.levels %}list_position({{ split.levels | texts }}, {{ cell }}) > 0{% else %}{{ cell }} <= {{ split.edge }}{% endif %}{% endset %}
CASE WHEN {{ test }}{% if split.missing %} OR {{ cell }} IS NULL{% endif %} THEN {{ yes }}
{% if split.missing is none %}WHEN {{ cell }} NOTNULL THEN{% else %}ELSE{% endif %} {{ no }} END
{% endmacro %}

{# The same for a level that goes by its index. `answers` has a y, n or ? for each index.
   DuckDB turns a longer IN into a join, which loses the rows' order. #}
{% macro branch_by_index(chosen, answers, index, yes, no) %}
CASE WHEN {% if chosen[4:] %}list_position({{ chosen | value }}, {{ index }}) > 0{% else %}{{ index }} IN ({{ (chosen or [0]) | join }}){% endif %} THEN {{ yes }}
WHEN {{ index }} <= {{ answers.rstrip("?") | length }} THEN {{ no }} END
{% endmacro %}

{# For each split, the node that the row would go on to: `nodes` has its yes and then its no.
   A level's split has an answer for each index, and no edge; a number's has the answer for a gap.
   Leaves follow the splits, and lead to themselves. #}
{% macro next_nodes(cells, asked, edges, answers, nodes) %}
list_transform(list_zip(list_select({{ cells }}, {{ asked | integers }}), {{ edges | doubles }}, {{ answers | texts }}),
    lambda nb__s, nb__i: ({{ nodes | integers }})[2 * nb__i - CASE
        WHEN nb__s[1] IS NULL OR isnan(nb__s[2]) THEN nullif(instr('ny', nb__s[3][coalesce(nb__s[1], 1)::BIGINT]), 0) - 1
        ELSE (nb__s[1] <= nb__s[2])::BIGINT END])
    || range({{ asked | length + 1 }}, {{ 2 * asked | length + 2 }})
{% endmacro %}

{% macro numbers(cells) %} [{{ cells | join }}]::DOUBLE[] {% endmacro %}

{% macro walk(next, depth, splits) %}
{% for _ in range(depth) %}{{ next }}[{% endfor %}1{% for _ in range(depth) %}]{% endfor %} - {{ splits }}
{% endmacro %}

{# A question for other databases: of a level's index, or of a number. #}
{% macro among(index, chosen, others) %}
{% if chosen and chosen[0] > others | length %}
{{ index }} >= {{ chosen[0] }}
{% elif chosen[others | length:] %}
{{ index }} NOT IN ({{ (others or [0]) | join }})
{% else %}
{{ index }} IN ({{ (chosen or [0]) | join }})
{% endif %}
{% endmacro %}

{% macro beside(x, edge, is_below, or_missing) %}
{{ x }} {% if is_below %}<={% else %}>{% endif %} {{ edge }}{% if or_missing %} OR {{ x }} IS NULL{% endif %}
{% endmacro %}
