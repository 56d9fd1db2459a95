"""A package, so that Spark stops when these tests end."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.helpers")
