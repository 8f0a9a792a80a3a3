"""What a dialogue can call a slot, and which values the written dialogues gave it."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from corpus.generated.script import phrases
from jodem_dst.core.schema import Kind, Schema
from jodem_dst.core.state import DONTCARE, Key
from jodem_dst.data.dialogues import Conversation

_CLAUSE = re.compile(r"(how|when|what|where|which|who|whose|why|whether) ")
_SENTENCE = re.compile(r"(is|are|has|have|do|does|did|should|will|can|if|true|set|include|send) ")
_NO_NOUN = frozenset(
    "from to at by on in with for until when where who what how is has not".split()
)
_FACT = re.compile(
    r"'s|\b(birth|born|dob|age|old|was|were|did|last|happen\w*|whose|surname|customer|patient|"
    r"caller|current\w*|now|wrong|why|reason)\b"
)
_MEASURE = re.compile(r"\b(age|old|years?|cm|size|floor|stars?|rating|grade|level|miles|mileage)\b")
_ROLES = {
    "start": re.compile(r"(from|origin|orig|source|departure$|start|begin|check ?in)\b"),
    "end": re.compile(r"(to|dest|destination|end|until|finish|check ?out)\b"),
}


@dataclass(frozen=True)
class Field:
    """A slot, with its nouns ("pick-up time"), its clause ("when it starts") and its questions."""

    key: Key
    kind: Kind
    values: tuple[str, ...]
    nouns: tuple[str, ...] = ()
    clause: str = ""
    questions: tuple[str, ...] = ()
    unit: str = ""
    """What a count counts, in the plural."""
    role: str = ""
    """Either "start" or "end", for one end of a journey or a period."""
    is_choice: bool = True
    """Whether it is a wish, which can be offered or left open, and not a fact about the user."""
    is_tally: bool = True
    """Whether "two more" makes sense of it."""

    @property
    def is_flag(self) -> bool:
        return self.kind == "closed" and bool({"yes", "no"} & set(self.values))


def fields_of(conversations: Sequence[Conversation]) -> dict[str, dict[str, list[Field]]]:
    """Return the slots that can be talked about, by schema name and domain."""
    schemas: dict[str, Schema] = {}
    typed: dict[tuple[str, Key], dict[str, None]] = {}
    words: Counter[str] = Counter()
    for conversation in conversations:
        assert conversation.schema
        schemas[name := conversation.schema.name] = conversation.schema
        for turn in conversation.turns:
            words.update(re.findall(r"[a-z]+", f"{turn.system} {turn.user}".lower()))
            for key, value in (turn.state or {}).items():
                if isinstance(value, str) and _is_plain(value):
                    typed.setdefault((name, key), {})[value] = None
    fields: dict[str, dict[str, list[Field]]] = {}
    for name, schema in schemas.items():
        for domain, body in schema.domains.items():
            keys = [(domain, slot) for slot in body.slots]
            found = [_field(schema, key, tuple(typed.get((name, key), ())), words) for key in keys]
            if usable := _distinct([field for field in found if field]):
                fields.setdefault(name, {})[domain] = usable
    return fields


def _is_plain(value: str) -> bool:
    return value != DONTCARE and not re.search(r"^(not |@)|[{}]| => | ~ ", value)


def _field(schema: Schema, key: Key, typed: tuple[str, ...], known: Container[str]) -> Field | None:
    slot = schema.slots[key]
    values = tuple(schema.values(key)) if slot.kind == "closed" else typed
    if slot.kind == "list" or (not values and slot.kind not in ("time", "date")):
        return None
    name = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", key[1]).lower()
    role = next((role for role, cue in _ROLES.items() if cue.match(name)), "")
    if schema.name == "multiwoz":
        if not (entry := phrases()["multiwoz"].get(".".join(key))):
            return None
        return Field(
            key,
            slot.kind,
            values,
            tuple(entry["nouns"]),
            questions=tuple(entry["questions"]),
            unit=entry.get("unit", ""),
            role=role,
            is_choice=key[0] not in ("train", "taxi") or key[1] == "day",
            is_tally=key[1] != "stars",
        )
    text = re.split(r"[,(:;]| e\.g| such as", slot.description)[0].strip(" .")
    lower = text if text[:2].isupper() else text[:1].lower() + text[1:]
    is_question, is_clause = "?" in slot.description, bool(_CLAUSE.match(lower))
    nouns = []
    if not (is_question or is_clause or _SENTENCE.match(lower)) and 0 < len(lower.split()) <= 6:
        nouns.append(re.sub(r"^(the|an?) ", "", lower))
    parts = name.split()
    is_words = all(len(part) > 2 and part in known for part in parts)
    if is_words and not _NO_NOUN.intersection(parts):
        nouns.append(name)
    is_plural = is_words and len(parts) == 1 and re.search(r"[^su]s$|^people$|^children$", name)
    both = f"{name} {lower}"
    return Field(
        key,
        slot.kind,
        values,
        tuple(dict.fromkeys(nouns)),
        clause=lower if is_clause and not is_question else "",
        questions=(slot.description,) if slot.description.endswith("?") else (),
        unit=name if slot.kind == "count" and is_plural else "",
        role=role,
        is_choice=not _FACT.search(both) and slot.kind != "text",
        is_tally=not _MEASURE.search(both),
    )


def _distinct(fields: list[Field]) -> list[Field]:
    """Drop the words that would fit two slots of a domain, and the slots left with none."""
    nouns = Counter(noun for field in fields for noun in field.nouns)
    roles = Counter((field.kind, field.role) for field in fields)
    fields = [
        replace(
            field,
            nouns=tuple(noun for noun in field.nouns if nouns[noun] == 1),
            role=field.role if roles[field.kind, field.role] == 1 else "",
        )
        for field in fields
    ]
    return [field for field in fields if field.nouns or field.clause or field.questions]
