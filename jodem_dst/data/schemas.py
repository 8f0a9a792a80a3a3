"""Schema files."""

from pathlib import Path

from jodem_dst.core.schema import Schema
from jodem_dst.utils.files import read_record


def read_schema(path: Path) -> Schema:
    """Read a schema file."""
    return read_record(Schema, path)
