"""The rules of docs/architecture.md."""

import ast
import inspect
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from jinja2 import Environment, nodes

import nbsql

ROOT = Path(__file__).parent.parent
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text(encoding="utf-8")
    )
    for path in (ROOT / "nbsql").rglob("*.py")
    if "sql_templates" not in path.parts
}
SOURCES = {
    path.relative_to(ROOT / "sql_templates").as_posix(): path.read_text(encoding="utf-8")
    for path in (ROOT / "sql_templates").rglob("*.sql")
}
TEMPLATES = {name: Environment().parse(text) for name, text in SOURCES.items()}
MACROS = {
    (file, macro.name): macro
    for file, tree in TEMPLATES.items()
    for macro in tree.find_all(nodes.Macro)
}


def imports_of(module):
    """Wherever they stand: in a function, under TYPE_CHECKING, or by name in import_module."""
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.ImportFrom):
            members = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (member if member in MODULES else node.module for member in members)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "import_module":
            yield getattr(node.args[0], "value", None)


IMPORTS = {module: set(imports_of(module)) & MODULES.keys() for module in MODULES}


def test_no_import_cycle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(MODULES)


def test_imports_run_down_the_layers():
    table = re.findall(r"^\| \w+ \| (`.*`) \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    rank = {name: rank for rank, name in enumerate(re.findall(r"`(\w+)`", " ".join(table)))}
    upward = [
        f"{module} imports {used}"
        for module, imported in IMPORTS.items()
        for used in imported
        if "." in module and "." in used and "__main__" not in module
        if rank[used.split(".")[1]] < rank[module.split(".")[1]]
    ]
    assert upward == []


def python_calls():
    """(where, file, macro, how many arguments or None if unknown, keywords)"""
    for module, tree in MODULES.items():
        files = {
            node.targets[0].id: f"{node.value.args[0].value}.sql"
            for node in ast.walk(tree)
            if isinstance(node, ast.Assign)
            and getattr(getattr(node.value, "func", None), "id", "") == "Template"
        }
        calls = {id(node.func): node for node in ast.walk(tree) if isinstance(node, ast.Call)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and (
                file := files.get(getattr(node.value, "id", 0))
            ):
                call = calls.get(id(node))
                known = call and not any(isinstance(each, ast.Starred) for each in call.args)
                keywords = [each.arg for each in call.keywords] if call else []
                where = f"{module}:{node.lineno}"
                yield where, file, node.attr, len(call.args) if known else None, keywords


def template_calls():
    for file, tree in TEMPLATES.items():
        names = {macro: (own, macro) for own, macro in MACROS if own == file}
        for each in tree.find_all(nodes.FromImport):
            for name in each.names:
                original, alias = name if isinstance(name, tuple) else (name, name)
                names[alias] = (each.template.value, original)
        modules = {each.target: each.template.value for each in tree.find_all(nodes.Import)}
        given = {argument.name for argument in tree.find_all(nodes.Name) if argument.ctx == "param"}
        for call in tree.find_all(nodes.Call):
            callee, target = call.node, None
            if isinstance(callee, nodes.Name) and callee.name not in ("sql", "sep", "zip", "range"):
                target = names.get(
                    callee.name, None if callee.name in given else (file, callee.name)
                )
            elif isinstance(callee, nodes.Getattr) and getattr(callee.node, "name", 0) in modules:
                target = modules[callee.node.name], callee.attr
            if target:
                count = None if call.dyn_args else len(call.args)
                yield f"{file}:{call.lineno}", *target, count, [each.key for each in call.kwargs]


CALLS = [*python_calls(), *template_calls()]


def test_every_call_of_a_template_fits_its_macro():
    assert len(CALLS) > 300
    wrong = []
    for where, file, name, count, keywords in CALLS:
        if not (macro := MACROS.get((file, name))):
            wrong.append(f"{where}: {file} has no {name}")
        elif count is not None:
            parameters = [each.name for each in macro.args]
            required = set(parameters[count : len(parameters) - len(macro.defaults)])
            if count > len(parameters) or not required <= set(keywords) <= set(parameters[count:]):
                wrong.append(f"{where}: {name} takes {parameters}")
    assert wrong == []


def test_every_macro_is_called():
    assert MACROS.keys() - {(file, name) for _, file, name, *_ in CALLS} == set()


def test_a_template_makes_sql_of_its_own_words_alone():
    def is_constant(node):
        if isinstance(node, nodes.CondExpr):
            return is_constant(node.expr1) and is_constant(node.expr2)
        return isinstance(node, nodes.Const)

    calls = [call for tree in TEMPLATES.values() for call in tree.find_all(nodes.Call)]
    assert all(
        is_constant(call.args[0]) for call in calls if getattr(call.node, "name", 0) == "sql"
    )


def test_no_minus_sign_can_start_a_comment():
    assert [name for name, text in SOURCES.items() if re.search(r"[ (]-\{\{", text)] == []


def public_functions():
    from_model = inspect.getmembers(nbsql.Model, inspect.isfunction)
    exported = ((name, getattr(nbsql, name)) for name in nbsql.__all__)
    return [
        (name, each)
        for name, each in (*exported, *from_model)
        if inspect.isfunction(each) and not name.startswith("_")
    ]


@pytest.mark.parametrize(("name", "function"), public_functions())
def test_public_functions_are_explicit_and_in_the_manual(name, function):
    signature = inspect.signature(function)
    for parameter in signature.parameters.values():
        assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        assert parameter.annotation is not parameter.empty or parameter.name == "self"
    result = signature.return_annotation
    if getattr(result, "__module__", "").startswith("nbsql"):
        assert getattr(nbsql, result.__name__) is result
    assert any(f"{name}(" in page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))


def test_every_package_is_listed_for_the_wheel():
    listed = (ROOT / "pyproject.toml").read_text()
    packages = (path.parent.relative_to(ROOT) for path in (ROOT / "nbsql").rglob("__init__.py"))
    assert [each for each in packages if f'"{".".join(each.parts)}",' not in listed] == []
