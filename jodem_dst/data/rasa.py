"""A Rasa `domain.yml` as a schema. Each form is a domain."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from jodem_dst.core.schema import Domain, Kind, Schema, Slot
from jodem_dst.data.slot_kinds import guess_kind

GENERAL = "general"
"""The domain of the slots that no form asks for."""
_RASAS_OWN = ("requested_slot", "session_started_metadata")
_TYPES = ("text", "bool", "categorical", "float", "list", "any", "unfeaturized")
_SET_BY_CODE = ("custom", "controlled")
# In YAML, a key with nothing under it is null.
_MAPPING = BeforeValidator(lambda value: {} if value is None else value)
_LIST = BeforeValidator(lambda value: [] if value is None else value)


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Mapping(_Part):
    type: str = ""
    entity: str = ""


class _Slot(_Part):
    type: str = "any"
    description: str = ""
    values: Annotated[list[str | bool], _LIST] = []
    mappings: Annotated[list[_Mapping], _LIST] = []

    @property
    def is_set_by_code(self) -> bool:
        return bool(self.mappings) and all(m.type in _SET_BY_CODE for m in self.mappings)

    def to_slot(self, name: str, question: str) -> Slot:
        if self.type not in _TYPES and "." not in self.type:  # A class path is a custom type.
            raise ValueError(f"{name} has the type {self.type!r}; use one of {', '.join(_TYPES)}")
        description = self.description or question
        if self.type == "bool":
            return Slot(kind="closed", description=description, values=["yes", "no"])
        if self.type == "categorical":
            values = [str(v).lower() if isinstance(v, bool) else v for v in self.values]
            values = [value for value in values if value != "__other__"]
            return Slot(kind="closed", description=description, values=values)
        kind: Kind = "list"
        if self.type != "list":
            kind = guess_kind(name, *(mapping.entity for mapping in self.mappings), description)
        if self.type == "float" and kind != "count":
            kind = "amount"
        return Slot(kind=kind, description=description)


class _Form(_Part):
    model_config = ConfigDict(extra="allow")

    required_slots: list[str] | dict[str, Any] | None = None

    @property
    def slots(self) -> list[str]:
        """Rasa 3 lists them. Rasa 2 maps them, at first directly under the form."""
        direct = [name for name in self.model_extra or () if name != "ignored_intents"]
        return list(self.required_slots or direct)


class _Response(_Part):
    text: str = ""


class RasaDomain(_Part):
    """The parts of a domain file that say what to track."""

    slots: Annotated[dict[str, Annotated[_Slot, _MAPPING]], _MAPPING] = {}
    forms: Annotated[dict[str, Annotated[_Form, _MAPPING]], _MAPPING] = {}
    responses: Annotated[dict[str, Annotated[list[_Response], _LIST]], _MAPPING] = {}

    def to_schema(self) -> Schema:
        """Return the schema, or raise `ValueError`. A slot's question is its description."""
        groups = {form: body.slots for form, body in self.forms.items()}
        for form, names in groups.items():
            if missing := [name for name in names if name not in self.slots]:
                raise ValueError(f"the form {form} needs the slot {missing[0]}; add it to slots")
        asked = {name for names in groups.values() for name in names}
        groups[GENERAL] = groups.get(GENERAL, []) + [
            name
            for name, slot in self.slots.items()
            if name not in asked and name not in _RASAS_OWN and not slot.is_set_by_code
        ]
        domains = {
            form: Domain(
                slots={n: self.slots[n].to_slot(n, self._question(form, n)) for n in names}
            )
            for form, names in groups.items()
            if names
        }
        return Schema(name="rasa", domains=domains)

    def _question(self, form: str, slot: str) -> str:
        names = f"utter_ask_{form}_{slot}", f"utter_ask_{slot}"
        texts = (response.text for name in names for response in self.responses.get(name, ()))
        return " ".join(re.sub(r"\{\w*\}", "", next(filter(None, texts), "")).split())
