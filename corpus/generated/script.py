"""A dialogue in the making, and the phrases that it is made of."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from corpus.written.labels import Labels
from jodem_dst.core.schema import Schema
from jodem_dst.core.state import ACTS, Key
from jodem_dst.data.dialogues import Turn


@cache
def phrases() -> dict[str, Any]:
    """Return the contents of `phrases.toml`."""
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))


class Script:
    """Turns, which pass the same checks as written ones. `lead` opens the next system turn."""

    def __init__(self, schema: Schema, turns: Sequence[Turn], lead: str, rng: Random) -> None:
        self.schema, self.turns, self.lead, self.rng = schema, list(turns), lead, rng

    def held(self, key: Key) -> object:
        """Return a slot's value so far."""
        return (self.turns[-1].state or {}).get(key) if self.turns else None

    def template(self, templates: Sequence[str]) -> str:
        """Draw a template, and make its choices."""
        chosen = self.rng.choice(templates)
        return re.sub(r"\[(.*?)\]", lambda match: self.rng.choice(match[1].split("|")), chosen)

    def phrase(self, name: str, **fields: object) -> str:
        """Draw from the list `table.list`, and fill it in."""
        table, _, entry = name.partition(".")
        return self.template(phrases()[table][entry]).format(**fields)

    def add(self, system: str, user: str, *labels: str, rejection: str = "") -> None:
        """Add a turn. `user` may end with tags, of which `rejects` adds the label `rejection`."""
        user, _, tail = user.partition(" => ")
        tags = tail.split()
        lead, self.lead = self.lead, ""
        system = " ".join(part[0].upper() + part[1:] for part in (lead, system) if part)
        if self.rng.random() < 0.35:
            user = user[0].upper() + user[1:]
        turn = Labels(self.schema, self.turns, system, user)
        for label in [*([rejection] if "rejects" in tags else []), *labels]:
            turn.add(label)
        for act in ACTS:
            if act in tags:
                turn.add(f"!{act}")
        self.turns.append(replace(turn.turn(), rejected=None) if "unsure" in tags else turn.turn())
