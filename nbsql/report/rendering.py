"""The HTML templates. Whatever they are given is escaped."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from nbsql.report import wording


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("nbsql.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        text=wording.text,
        stored_value=wording.stored_value,
        relation=wording.relation,
        number=wording.count,
        counted=wording.counted,
        percent=wording.percent,
        decimal=wording.decimal,
        signed=wording.signed,
    )
    return environment
