{# Bins and rules as one walk over constant lists. Fork n asks about the cell `asks[n]`, and its
   ways lie from `starts[n]`: for a number up to its edge, above it, and a gap; for a level, one
   for each code. A way leads to another fork, or to a leaf as a negative number. #}

{% macro leaves(cells, roots, depth, asks, edges, starts, ways) %}
{% set cell %}{{ cells }}[{{ asks }}[nb__at]]{% endset %}
list_transform({{ roots | integers }}, lambda nb__root: -list_reduce(range({{ depth }}), lambda nb__at, nb__level:
    CASE WHEN nb__at < 0 THEN nb__at
    ELSE {{ ways }}[{{ starts }}[nb__at] + coalesce(({{ cell }} > {{ edges }}[nb__at])::BIGINT, {{ cell }}::BIGINT, 2)] END, nb__root))
{% endmacro %}

{# Written where they are read, the lists would be built anew for every step of the walk. #}
{% macro with_forks(forks, leaves) %}
list_transform([{
{% for name, constant in forks.items() %}
    {{ name | value }}: {{ constant }}{{ sep(loop) }}
{% endfor %}
}], lambda nb__forks: {{ leaves }})[1]
{% endmacro %}

{% macro fork(name) %} nb__forks.{{ name | name }} {% endmacro %}

{% macro cells(cells) %} [{{ cells | join }}]::DOUBLE[] {% endmacro %}

{% macro code_of_index(index, codes) %} ({{ codes | integers }})[{{ index }}] {% endmacro %}

{% macro code_of_text(text, position, other) %}
coalesce({{ position }}, CASE WHEN {{ text }} IS NULL THEN 0 ELSE {{ other }} END)
{% endmacro %}
