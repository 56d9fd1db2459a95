"""A cell of any type as the number or the time that training read in its column."""

from nbsql.sql import Column, Sql, Template

_sql = Template("cells/parsing")


def as_number(cell: Sql, trained: Column, given: Column | None) -> Sql:
    """A finite DOUBLE, or NULL for a gap. `given` is the cell's type, which a macro cannot know."""
    if given and given.family in ("integer", "float", "boolean"):
        return _sql.number(cell)
    return _sql.parsed_number(cell, trained.name)


def as_time(cell: Sql, trained: Column, given: Column | None) -> Sql:
    """A finite TIMESTAMP, or NULL for a gap. A zoned time is read in UTC."""
    return _sql.time(cell, trained.name, "WITH TIME ZONE" in trained.type)
