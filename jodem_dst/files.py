"""Small JSON files that are checked against a declared shape."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from jodem_dst.errors import JodemError, invalid


class Record(BaseModel):
    """Settings that do not change, in which a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")


R = TypeVar("R", bound=BaseModel)


def read_record(shape: type[R], path: Path) -> R:
    """Read a UTF-8 JSON file as `shape`."""
    try:
        return shape.model_validate_json(path.read_text("utf-8-sig"))
    except ValidationError as error:
        raise invalid(path, error) from None
    except UnicodeDecodeError:
        raise JodemError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise JodemError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
