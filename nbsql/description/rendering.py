"""HTML templates, for notebooks and the report. Whatever they are given is escaped."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from nbsql import wording


def render(package: str, template: str, **context: object) -> str:
    """One of `package`'s templates, which may import those of this package."""
    return _environment(package).get_template(template).render(context)


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("nbsql.description")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        text=wording.text,
        number=wording.count,
        counted=wording.counted,
        percent=wording.percent,
        decimal=wording.decimal,
        signed=wording.signed,
    )
    return environment
