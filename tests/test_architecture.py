"""The rules of docs/architecture.md."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MODULES = sorted((ROOT / "nbsql").rglob("*.py"))
TEMPLATES = sorted((ROOT / "sql_templates").rglob("*.sql"))


def layers():
    """Each top-level module's position in the table of layers, from the top."""
    table = re.findall(r"^\| \w+ \| (`.*`) \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    return {name: rank for rank, name in enumerate(re.findall(r"`(\w+)`", " ".join(table)))}


def test_imports_run_one_way():
    rank, upward = layers(), []
    for path in MODULES:
        own = path.relative_to(ROOT / "nbsql").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("nbsql."):
                used = node.module.split(".")[1]
                if not own.startswith("__") and rank[used] < rank[own]:
                    upward.append(f"{path.relative_to(ROOT)} imports {node.module}")
    assert upward == []


@pytest.fixture(scope="module")
def all_code():
    return "\n".join(path.read_text() for path in MODULES + TEMPLATES)


def test_every_macro_is_used(all_code):
    names = re.findall(r"macro (\w+)\(", all_code)
    unused = {n for n in names if len(re.findall(rf"\b{n}\b", all_code)) <= names.count(n)}
    assert unused == set()


def test_every_package_is_listed_for_the_wheel():
    listed = (ROOT / "pyproject.toml").read_text()
    packages = {".".join(path.parent.relative_to(ROOT).parts) for path in MODULES}
    assert {name for name in packages if f'"{name}",' not in listed} == set()
