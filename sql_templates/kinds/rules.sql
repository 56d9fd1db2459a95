{# A row's leaf, by its number; NULL where a gap or an unknown level leaves a question open. #}

{% macro branch(fork, yes, no) %}
{% set test %}{% if fork.levels %}list_position({{ fork.levels | texts }}, {{ fork.cell }}) > 0{% else %}{{ fork.cell }} <= {{ fork.edge }}{% endif %}{% endset %}
CASE WHEN {{ test }}{% if fork.missing %} OR {{ fork.cell }} IS NULL{% endif %} THEN {{ yes }}
{% if fork.missing is none %}WHEN {{ fork.cell }} NOTNULL THEN{% else %}ELSE{% endif %} {{ no }} END
{% endmacro %}

{# The same for a level that goes by its index, of which those up to `answered` have an answer.
   DuckDB turns a longer IN into a join, which loses the rows' order. #}
{% macro branch_by_index(index, chosen, answered, yes, no) %}
CASE WHEN {% if chosen[4:] %}list_position({{ chosen | value }}, {{ index }}) > 0{% else %}{{ index }} IN ({{ (chosen or [0]) | join }}){% endif %} THEN {{ yes }}
WHEN {{ index }} <= {{ answered }} THEN {{ no }} END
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
