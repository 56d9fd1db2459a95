"""Numbers and text as people see them."""

import pytest

from nbsql import wording


def test_only_certainty_is_0_or_100_percent():
    shares = (None, 0, 0.0001, 0.1234, 0.9999, 1)
    assert list(map(wording.percent, shares)) == ["–", "0.0%", "<0.1%", "12.3%", ">99.9%", "100.0%"]


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (None, "(missing)"),
        (" ", "(blank)"),
        (True, "true"),
        ("a\nb\u202e", r"a\nb\u202e"),
        ("abcdefghijk", "abcdefghi…"),
        ("日本語日本", "日本語日本"),
        ("日本語日本語", "日本語日…"),
    ],
)
def test_text_is_visible_and_fits(value, shown):
    assert wording.text(value, 10) == shown
