"""Schema files: our own, SGD's `schema.json` and Rasa's `domain.yml`."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import RootModel, ValidationError

from jodem_dst.core.schema import Schema
from jodem_dst.data.rasa import RasaDomain
from jodem_dst.data.sgd.services import parse_services
from jodem_dst.errors import JodemError, invalid
from jodem_dst.utils.files import read_record, read_text

SchemaSource = Schema | Mapping[str, Any] | list[Any] | str | PathLike[str]
"""A schema, the path of a schema file, or the data that such a file holds."""


def read_schema(source: SchemaSource) -> Schema:
    """Read a schema in any supported format.

    Args:
        source: A path to JSON or YAML (`.yml`, `.yaml`), or the data itself.

    Raises:
        JodemError: The schema is unreadable or unsound. The message names its first fault.

    Example:
        >>> read_schema({"domains": {"visit": {"slots": {"day": {"kind": "date"}}}}}).keys
        [('visit', 'day')]
    """
    if isinstance(source, Schema):
        return source
    if not isinstance(source, str | PathLike):
        return _parse(source, "The schema")
    path = Path(source)
    is_yaml = path.suffix.lower() in (".yml", ".yaml")
    return _parse(_read_yaml(path) if is_yaml else read_record(RootModel[Any], path).root, path)


def _parse(data: object, where: object) -> Schema:
    if isinstance(data, list):
        domains = {s.service_name: s.to_domain() for s in parse_services(data, where)}
        data = {"name": "sgd", "domains": domains}
    if not isinstance(data, Mapping):
        raise JodemError(f"{where}: a schema must be an object with 'domains'.")
    try:
        if _is_rasa(data):
            return RasaDomain.model_validate(data).to_schema()
        if isinstance(version := data.get("version"), int) and version > 1:
            raise ValueError(f"it has the newer format {version}. Upgrade jodem-dst")
        if "domains" not in data:
            raise ValueError('no \'domains\'. Write {"domains": {NAME: {"slots": {...}}}}')
        return Schema.model_validate(data)
    except ValidationError as error:
        raise invalid(where, error) from None
    except ValueError as error:
        raise JodemError(f"{where}: {error}.") from None


def _is_rasa(data: Mapping[Any, Any]) -> bool:
    slots = data.get("slots")
    typed = isinstance(slots, Mapping) and any(
        isinstance(slot, Mapping) and "type" in slot for slot in slots.values()
    )
    has_sections = not {"intents", "forms", "responses", "entities"}.isdisjoint(data)
    return "domains" not in data and (typed or has_sections)


def _read_yaml(path: Path) -> object:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    text = read_text(path)
    try:
        return YAML(typ="safe").load(text)
    except (YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        reason = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise JodemError(f"{place}: not valid YAML ({reason[:120]}). Mend it.") from None
