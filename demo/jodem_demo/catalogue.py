"""The schemas on offer: the model's own, the examples, and one that a visitor pastes."""

import json
from importlib.resources import files

from jodem_dst.core.schema import Schema
from jodem_dst.data.schemas import read_schema
from jodem_dst.errors import JodemError

MAX_SCHEMA = 50_000
"""In characters."""
MAX_SLOTS = 100


def examples() -> dict[str, str]:
    """Return the text of each example schema, by its name."""
    paths = sorted(files(__package__).joinpath("schemas").iterdir(), key=lambda path: path.name)
    texts = (path.read_text("utf-8") for path in paths)
    return {json.loads(text)["name"]: text for text in texts}


def parse(text: str) -> Schema:
    """Read a schema from JSON text: ours, or SGD's."""
    if len(text) > MAX_SCHEMA:
        raise JodemError(f"The page takes {MAX_SCHEMA:,} characters. Give this one to --schema.")
    if not text.strip():
        raise JodemError("Paste a schema, or choose an example to start from.")
    try:
        data = json.loads(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        where = f"Line {error.lineno}, column {error.colno}"
        raise JodemError(f"{where}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise JodemError("The schema is nested too deeply, or holds too long a number.") from None
    if not isinstance(data, dict | list):  # `read_schema` would take a string for a path.
        raise JodemError("A schema must be an object with 'domains'.")
    schema = read_schema(data)
    if len(schema.keys) > MAX_SLOTS:
        raise JodemError(f"The page takes {MAX_SLOTS} slots. Give this schema to --schema.")
    return schema
