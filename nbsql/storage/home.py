"""Where a model lives: the schema `nb_<name>` of some attached database."""

from dataclasses import dataclass

from nbsql.data import Statistics
from nbsql.errors import ModelNotFoundError, OptionError, suggestion
from nbsql.sql import Session, Sql, Template, identifier
from nbsql.sql.columns import fold_case

_sql = Template("storage/catalog")

SCHEMA_PREFIX = "nb_"


@dataclass(frozen=True)
class Home:
    database: str
    name: str

    @classmethod
    def of(cls, session: Session, name: str, database: str | None = None) -> "Home":
        """The place for a model of that name, in the current database unless one is named."""
        if not isinstance(name, str) or not name.strip() or "\0" in name:
            raise OptionError(f"A model's name must be text, not {name!r}.")
        return cls(database or session.value(_sql.current_database()), name)

    @property
    def schema(self) -> str:
        return SCHEMA_PREFIX + self.name

    @property
    def statistics(self) -> Statistics:
        classes = _sql.class_sizes(self.member("classes"))
        return Statistics(classes, *map(self.member, ("counts", "moments", "idf")))

    def member(self, name: str) -> Sql:
        """The full name of one of the model's tables or macros."""
        return identifier(self.database, self.schema, name)

    def exists(self, session: Session) -> bool:
        return fold_case(self.name) in map(fold_case, model_names(session, self.database))

    def check_exists(self, session: Session) -> None:
        if not self.exists(session):
            names = model_names(session, self.database)
            hint = suggestion(self.name, names) if names else "The database has none: fit one."
            raise ModelNotFoundError(f"There is no model named {self.name!r}. {hint}")


def model_names(session: Session, database: str | None = None) -> list[str]:
    """The models in a database, by default the current one."""
    schemas = session.rows(_sql.model_schemas(database, SCHEMA_PREFIX))
    return [schema[len(SCHEMA_PREFIX) :] for (schema,) in schemas]
