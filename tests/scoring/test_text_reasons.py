"""A default text model reads fragments of words, and explains itself in whole ones."""

import pytest

import nbsql
from nbsql import Text
from tests.helpers import rows


def test_a_fragment_is_shared_among_the_words_that_have_it(con):
    table = rows(body=["winning prize", "winner", "lunch today", "lunchtime"], y="aabb")
    kinds = {"body": Text(terms="characters")}
    model = nbsql.fit(con, "m", table, "y", method="classic", kinds=kinds)

    def lines(**options):
        explained = model.explain({"body": "Winning winner, zzz winner"}, **options)
        found = explained.filter("class = 'a' AND feature = 'body'").select("value, contribution")
        return dict(found.fetchall())

    words, fragments = lines(), lines(detail=True)
    shared = (fragments[" win"] + fragments["winn"]) / 2
    own = sum(fragments[each] for each in ("inni", "nnin", "ning", "ing "))
    assert words.keys() == {"winning", "winner"}
    assert words["winning"] == pytest.approx(shared + own)
    assert sum(words.values()) == pytest.approx(sum(fragments.values()))
