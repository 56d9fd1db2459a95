"""Laid out like the source."""

import pytest

pytest.register_assert_rewrite("tests.helpers")
