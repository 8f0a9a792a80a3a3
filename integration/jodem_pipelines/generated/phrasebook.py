"""The words of the generated dialogues: the grammar's rules, and values as people type them."""

import re
import tomllib
from pathlib import Path
from random import Random
from typing import Any

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import Key, as_text
from jodem_dst.core.values.numbers import spell
from jodem_dst.data.augmentation.noise import say_time

PHRASES: dict[str, Any] = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text("utf-8"))
PLACES = ("restaurant", "hotel", "attraction")


def phrases_of(key: Key) -> dict[str, str]:
    slots: dict[str, dict[str, str]] = PHRASES["slots"]
    return slots.get("-".join(key)) or slots[key[1]]


class Phrasebook:
    def __init__(self, schema: Schema, rng: Random) -> None:
        self._schema, self._rng = schema, rng

    def expand(self, pattern: str, value: str = "", source: str = "") -> str:
        rules, text = PHRASES["rules"], None
        while pattern != text:
            text = pattern
            pattern = re.sub(r"\{([^{}]*)\}", lambda m: self._rng.choice(m[1].split("|")), pattern)
            pattern = re.sub(r"<(\w+)>", lambda m: rules.get(m[1], m[0]), pattern)
        return pattern.replace("$v", value).replace("$s", source)

    def value(self, key: Key) -> str:
        """Draw a value. A good share of open ones are in no database."""
        rng, kind = self._rng, self._schema.slots[key].kind
        domain, slot = key
        if kind == "time":
            hour = rng.randrange(11, 23) if domain == "restaurant" else rng.randrange(1, 24)
            return f"{hour:02}:{rng.choice((0, 0, 0, 30, 30, 15, 45, rng.randrange(60))):02}"
        if kind == "count":
            top = 5 if slot == "stars" else 20 if rng.random() < 0.15 else 8
            return str(rng.choice((1, 2)) if rng.random() < 0.2 else rng.randint(1, top))
        if self._schema.slots[key].cues:
            return "yes" if rng.random() < 0.85 else "no"
        if kind == "name" and domain != "hospital" and rng.random() < 0.35:
            return as_text(self._schema.require(key, self._new_name(key)))
        return rng.choice(self._schema.values(key))

    def typed(self, key: Key, value: str) -> str:
        """Write a value in one of the ways that people do."""
        rng, kind = self._rng, self._schema.slots[key].kind
        if kind == "time":
            return self._clock(value, is_meal=key[0] == "restaurant")
        if kind == "count":
            return spell(int(value)) if rng.random() < 0.35 else value
        if kind == "closed" and value in PHRASES["paraphrases"] and rng.random() < 0.15:
            return self.expand(PHRASES["paraphrases"][value])
        slot = self._schema.slots[key]
        family = [slot, *(self._schema.slots[other] for other in slot.like)]
        aliases = [alias for member in family for alias in member.aliases.get(value, ())]
        text = rng.choice(aliases) if aliases and rng.random() < 0.3 else value
        for joined in ("guest house", "swimming pool", "concert hall"):
            text = joined if text == joined.replace(" ", "") and rng.random() < 0.6 else text
        if rng.random() < 0.3:
            text = (
                text.replace("bed and breakfast", "b&b").replace("saint ", "st ").replace("'", "")
            )
        is_place = key[1] in ("name", "departure", "destination") and key[0] != "train"
        return f"the {text}" if is_place and text[:4] != "the " and rng.random() < 0.25 else text

    def _clock(self, value: str, *, is_meal: bool) -> str:
        hour, minute = map(int, value.split(":"))
        face = f"{hour % 12 or 12}{f':{minute:02}' if minute else ''}"
        half = "am" if hour < 12 else "pm"
        ways = [value, f"{hour}:{minute:02}", face + half, face + half, f"{face} {half[0]}.m."]
        ways += [say_time(hour, minute, self._rng) for _ in range(2)]
        ways += [self._rng.choice((f"{hour}.{minute:02}", face.replace(":", ".") + half))]
        if value == "12:00":
            ways += ["noon", "midday"] * 3
        if is_meal and 13 <= hour < 21 and minute:
            ways.append(face)
        return self._rng.choice(ways)

    def _new_name(self, key: Key) -> str:
        def pick(name: str) -> str:
            return self._rng.choice(str(PHRASES["values"][name]).split(",")).strip()

        domain, slot = key
        if name := {"food": "foods", "type": "sights"}.get(slot, "towns" * (domain == "train")):
            return pick(name)
        last = self._rng.choice((*PLACES, "other", "other")) if domain == "taxi" else domain
        middle = [pick("second_words")] if self._rng.random() < 0.4 else []
        return " ".join([pick("first_words"), *middle, pick(last)])
