"""A study's settings, by name."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, inspect, select
from sqlalchemy.dialects.sqlite import insert

from db.schema import settings


def exist(connection: Connection) -> bool:
    return inspect(connection).has_table(settings.name)


def read(connection: Connection) -> dict[str, Any]:
    return {row.name: row.value for row in connection.execute(select(settings))}


def write(connection: Connection, values: Mapping[str, Any]) -> None:
    connection.execute(
        insert(settings).prefix_with("OR REPLACE"), [{"name": name, "value": value} for name, value in values.items()]
    )
