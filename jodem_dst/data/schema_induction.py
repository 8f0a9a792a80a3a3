"""The schema that suits a corpus: one that is known already, or one drawn from its labels."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from pydantic import BaseModel, ValidationError

from jodem_dst.core.schema import Domain, Kind, Schema, Slot
from jodem_dst.core.state import DONTCARE, Key, items_of
from jodem_dst.core.values import Amounts, Choices, Counts, Dates, Texts, Times, ValueKind
from jodem_dst.core.values.words import form_of
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers import locate
from jodem_dst.data.spelling import UNSURE
from jodem_dst.errors import invalid

MOST_CHOICES = 12
"""A slot with more values than this is open, unless the ontology says otherwise."""

Labels = dict[Key, Counter[str]]
"""For each slot, in how many dialogues each value occurs."""


class _OntologySlot(BaseModel):
    description: str = ""
    is_categorical: bool = False
    possible_values: list[str] = []


class _OntologyDomain(BaseModel):
    slots: dict[str, _OntologySlot] = {}


class Ontology(BaseModel):
    """The part of a unified corpus's `ontology.json` that describes the state."""

    domains: dict[str, _OntologyDomain] = {}
    state: dict[str, dict[str, object]] = {}

    def slots(self) -> dict[Key, _OntologySlot]:
        return {
            (domain, name): self.domains.get(domain, _OntologyDomain()).slots.get(name)
            or _OntologySlot()
            for domain, names in self.state.items()
            for name in names
        }


def read_ontology(corpus: Path, encoding: str) -> Ontology:
    """Return the corpus's ontology, or an empty one."""
    if not (source := locate(corpus, encoding)[1].get("ontology.json")):
        return Ontology()
    with source.open() as file:
        try:
            return Ontology.model_validate_json(file.read())
        except ValidationError as error:
            raise invalid(source, error) from None


def choose_schema(dialogues: Sequence[Conversation], ontology: Ontology, known: Schema) -> Schema:
    """Keep `known` if it describes these dialogues, and otherwise draw a schema from them."""
    if dialogues and all(dialogue.schema for dialogue in dialogues):
        own = (dialogue.schema.domains for dialogue in dialogues if dialogue.schema)
        return Schema(domains={name: body for domains in own for name, body in domains.items()})
    labels: Labels = defaultdict(Counter)
    lists: set[Key] = set()
    for dialogue in dialogues:
        held = [item for turn in dialogue.turns for item in (turn.state or {}).items()]
        lists.update(key for key, value in held if isinstance(value, list))
        for key, text in dict.fromkeys((key, text) for key, v in held for text in items_of(v)):
            if text != UNSURE:
                labels[key][" ".join(text.partition("|")[0].lower().split())] += 1
    holds_lists = all(known.slots[key].kind == "list" for key in lists & known.slots.keys())
    if holds_lists and _fits(known, labels, ontology):
        return known
    declared = ontology.slots()
    slots: dict[str, dict[str, Slot]] = defaultdict(dict)
    for key in dict.fromkeys([*declared, *labels]):
        slot = _slot(labels[key], declared.get(key), is_list=key in lists)
        slots[key[0]][key[1]] = _with_aliases(slot, known, key)
    requests: dict[str, list[str]] = defaultdict(list)
    for domain, name in sorted({k for d in dialogues for t in d.turns for k in t.requests or ()}):
        requests[domain].append(name)
    names = dict.fromkeys([*slots, *requests])
    return Schema(domains={n: Domain(slots=slots[n], requests=requests[n]) for n in names})


def _fits(schema: Schema, labels: Labels, ontology: Ontology) -> bool:
    scored = {name for name, domain in schema.domains.items() if domain.scored and domain.slots}
    if ontology.state and not scored <= ontology.state.keys():
        return False
    strays = sum(values.total() for key, values in labels.items() if key not in schema.slots)
    # A large corpus always holds a few labels that are slips.
    return strays <= sum(values.total() for values in labels.values()) // 1000 and all(
        sum(n for value, n in values.items() if _is_spelt(schema, key, value))
        >= 0.9 * values.total()
        for key, values in labels.items()
        if key in schema.slots and schema.slots[key].kind not in ("name", "list", "text")
    )


def _is_spelt(schema: Schema, key: Key, label: str) -> bool:
    """Say whether a label suits its slot. A date or an amount may be labelled as it was typed."""
    value = schema.normalise(key, label)
    return value == label or (value is not None and schema.slots[key].kind in ("date", "amount"))


def _slot(seen: Counter[str], declared: _OntologySlot | None, *, is_list: bool) -> Slot:
    listed = [value.lower() for value in declared.possible_values] if declared else []
    values = [
        value
        for value in dict.fromkeys([*(value for value, _ in seen.most_common()), *listed])
        if "".join(form_of(value)) not in ("", DONTCARE, "donotcare")
    ]

    def all_match(kind: type[ValueKind]) -> bool:
        """Allow for one slip in fifty labels."""
        strays = accumulate(max(1, seen[value]) for value in values if not kind.recognises(value))
        allowed = seen.total() // 50
        return bool(values) and all(count <= allowed for count in strays)

    # If new values still turn up at the end of the labels, more will turn up in use.
    is_settled = sum(n == 1 for n in seen.values()) <= seen.total() // 50
    is_closed = declared.is_categorical if declared else is_settled and len(values) <= MOST_CHOICES
    kind: Kind = "name"
    if is_list:
        kind = "list"
    elif all_match(Times):
        kind, values = "time", []
    elif all_match(Counts):
        kind, values = "count", [value for value in values if value.isdecimal()]
    elif all_match(Choices) or (values and declared and is_closed):
        kind = "closed"
    elif all_match(Dates):
        kind, values = "date", []
    elif all_match(Amounts):
        kind, values = "amount", []
    elif values and is_closed:
        kind = "closed"
    elif all_match(Texts):
        kind, values = "text", []
    return Slot(kind=kind, values=values, description=declared.description if declared else "")


def _with_aliases(slot: Slot, known: Schema, key: Key) -> Slot:
    """Keep the other spellings that `known` has for this slot, but defer to the new labels'."""
    if key not in known.slots:
        return slot
    old, aliases, values = known.slots[key], {}, set(slot.values)
    for value, names in (item for member in known.family(key) for item in member.aliases.items()):
        if len(used := [name for name in (value, *names) if name in values]) == 1:
            aliases[used[0]] = [name for name in (value, *names) if name != used[0]]
    kept = {"aliases": aliases, "generic": old.generic, "cues": old.cues}
    return slot.model_copy(update=kept | {"snap": old.snap and slot.kind == old.kind})
