"""Where a model lives: the schema `nb_<name>` of some attached database."""

from dataclasses import dataclass

from nbsql.errors import ModelNotFoundError, OptionError, suggestion
from nbsql.sql import Session, Sql, Template, identifier
from nbsql.sql.columns import fold_case

_sql = Template("storage/catalog")

PREFIX = "nb_"


@dataclass(frozen=True)
class ModelSchema:
    database: str | None
    """None in a script, which enters the schema of whichever database runs it."""
    model: str

    @classmethod
    def of(cls, session: Session, model: str, database: str | None = None) -> "ModelSchema":
        """The place for a model of that name, in the current database unless one is named."""
        if not isinstance(model, str) or not model.strip() or "\0" in model:
            raise OptionError(f"A model's name must be text, not {model!r}.")
        return cls(database or session.value(_sql.current_database()), model)

    @property
    def name(self) -> str:
        return PREFIX + self.model

    def member(self, name: str) -> Sql:
        """The full name of one of the model's tables or macros."""
        return identifier(self.database, self.name, name) if self.database else identifier(name)

    def exists(self, session: Session) -> bool:
        return fold_case(self.model) in map(fold_case, model_names(session, self.database))

    def check_exists(self, session: Session) -> None:
        if not self.exists(session):
            names = model_names(session, self.database)
            hint = suggestion(self.model, names) if names else "The database has none: fit one."
            raise ModelNotFoundError(f"There is no model named {self.model!r}. {hint}")


def model_names(session: Session, database: str | None = None) -> list[str]:
    """The models in a database, by default the current one."""
    schemas = session.rows(_sql.model_schemas(database, PREFIX))
    return [schema[len(PREFIX) :] for (schema,) in schemas]
