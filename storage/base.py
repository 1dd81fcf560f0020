"""What all tables share."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any, ClassVar

from sqlalchemy import (
    BigInteger,
    DateTime,
    Dialect,
    Enum,
    ForeignKey,
    Integer,
    MetaData,
    String,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedColumn, mapped_column

from storage.encryption import EncryptedText

Secret = Annotated[str, EncryptedText]
WHOLE = BigInteger().with_variant(Integer(), "sqlite")
"""64 bits on both databases. SQLite numbers rows only in a column that is called INTEGER."""


class UtcTime(TypeDecorator[datetime]):
    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class PlainText(TypeDecorator[str]):
    impl = String
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        # PostgreSQL can neither store nor look for this character.
        return value and value.replace("\0", "\N{REPLACEMENT CHARACTER}")


class Row(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        int: WHOLE,
        str: PlainText,
        datetime: UtcTime,
        Secret: EncryptedText,
        StrEnum: Enum(StrEnum, native_enum=False, length=32, values_callable=lambda kind: list(map(str, kind))),
    }

    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)


def owner(table: str) -> MappedColumn[Any]:
    """A row goes when its owner does."""
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), index=True)


def setting(default: str | int) -> MappedColumn[Any]:
    """The database knows the default too, so that a migration gives it to the rows already there."""
    return mapped_column(default=default, server_default=default if isinstance(default, str) else str(int(default)))


def table_rules(*indexes: Any, unique: tuple[str, ...] = ()) -> tuple[Any, ...]:
    # Ids are never reused: an old button must not come to mean somebody else's row.
    return *indexes, *([UniqueConstraint(*unique)] if unique else []), {"sqlite_autoincrement": True}
