"""A sample of the Schema-Guided Dialogue corpus, with the rewordings of SGD-X."""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from zipfile import ZipFile

from jodem_dst.core.schema import Domain
from jodem_dst.core.state import Key
from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.sgd.dialogues import SgdDialogue
from jodem_dst.data.sgd.services import Catalogue, Service, parse_services

GROUP = 6
"""How many dialogues in a row share a schema, so that they can share a batch."""
_HEAD = re.compile(r'\{\s*"dialogue_id":\s*"[^"]*",\s*"services":\s*(\[[^\]]*\])')


@dataclass(frozen=True)
class _Place:
    member: str
    offset: int


class _Rewording:
    """One of SGD-X's versions of the services, which lists them and their slots in SGD's order."""

    def __init__(self, original: list[Service], reworded: list[Service]) -> None:
        self.services: dict[str, str] = {}
        self.keys: dict[Key, Key] = {}
        domains = {}
        for old, new in zip(original, reworded, strict=True):
            pairs = {a.name: b for a, b in zip(old.slots, new.slots, strict=True)}
            domain = old.to_domain()
            # Kinds come from the original, whose names are the plainest.
            domains[new.service_name] = Domain(
                description=new.description,
                slots={
                    pairs[name].name: slot.model_copy(
                        update={"description": pairs[name].description}
                    )
                    for name, slot in domain.slots.items()
                },
                requests=[pairs[name].name for name in domain.requests],
            )
            self.services[old.service_name] = new.service_name
            for name, slot in pairs.items():
                self.keys[old.service_name, name] = new.service_name, slot.name
        self.catalogue = Catalogue(domains)

    def apply(self, conversation: Conversation) -> Conversation:
        assert conversation.schema
        turns = tuple(
            replace(
                turn,
                state={self.keys[key]: value for key, value in (turn.state or {}).items()},
                requests=tuple(self.keys[key] for key in turn.requests or ()),
                domains=tuple(self.services[name] for name in turn.domains),
                frames=None,
            )
            for turn in conversation.turns
        )
        schema = self.catalogue.schema(self.services[name] for name in conversation.schema.domains)
        return replace(conversation, turns=turns, schema=schema)


def load(
    zip_path: Path | str, split: str, limit: int | None = None, seed: int = 0
) -> list[Conversation]:
    """Return up to `limit` dialogues of "train", "dev" or "test", spread evenly over the services.

    Each run of `GROUP` training dialogues has the original schema or one of its rewordings.
    """
    split = "dev" if split == "validation" else split
    rng = random.Random(seed)
    with ZipFile(zip_path) as archive:

        def members(pattern: str) -> list[str]:
            return sorted(n for n in archive.namelist() if re.fullmatch(rf"[^/]+/{pattern}", n))

        def services(member: str) -> list[Service]:
            return parse_services(json.loads(archive.read(member)), member)

        (original,) = map(services, members(rf"{split}/schema\.json"))
        reworded = members(r"sgd_x/data/v\d/train/schema\.json") if split == "train" else []
        rewordings = [None, *(_Rewording(original, services(member)) for member in reworded)]
        texts = {m: archive.read(m).decode() for m in members(rf"{split}/dialogues_\d+\.json")}
    catalogue = Catalogue({service.service_name: service.to_domain() for service in original})
    conversations: list[Conversation] = []
    for group in _groups(texts, rng):
        rewording = rng.choice(rewordings)
        for place in group:
            if len(conversations) == limit:
                return conversations
            entry, _ = json.JSONDecoder().raw_decode(texts[place.member], place.offset)
            conversation = SgdDialogue.model_validate(entry).to_conversation(catalogue, split)
            conversations.append(rewording.apply(conversation) if rewording else conversation)
    return conversations


def _groups(texts: dict[str, str], rng: random.Random) -> Iterator[list[_Place]]:
    """Yield dialogues that have the same services, taking each service in turn."""
    places: dict[tuple[str, ...], list[_Place]] = {}
    for member, text in texts.items():
        for head in _HEAD.finditer(text):
            names = tuple(sorted(json.loads(head[1])))
            places.setdefault(names, []).append(_Place(member, head.start()))
    for group in places.values():
        rng.shuffle(group)
    services = sorted({name for names in places for name in names})
    rng.shuffle(services)
    for service in cycle(services):
        if not places:
            return
        if options := [names for names in places if service in names]:
            (names,) = rng.choices(options, [len(places[names]) for names in options])
            yield places[names][-GROUP:]
            del places[names][-GROUP:]
            if not places[names]:
                del places[names]
