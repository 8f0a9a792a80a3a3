"""Values for a slot, as somebody would type them."""

import re
from dataclasses import dataclass
from random import Random

from corpus.generated.fields import Field

NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday".split()
_MONTHS = (
    "January February March April May June July August September October November December"
).split()


@dataclass(frozen=True)
class Mention:
    """A value and its words. `rank` orders times, dates and numbers."""

    field: Field
    value: str
    typed: str
    rank: int = 0

    @property
    def label(self) -> str:
        """The written dialogues' label that sets it."""
        return f"{'.'.join(self.field.key)}: {self._text}"

    @property
    def rejection(self) -> str:
        """The label that rules it out."""
        return f"{'.'.join(self.field.key)}: not {self._text}"

    @property
    def _text(self) -> str:
        return self.value if self.typed == self.value else f"{self.value} ~ {self.typed}"


def mentions(field: Field, count: int, rng: Random, avoid: object = None) -> list[Mention]:
    """Draw up to `count` values in one style, none of which holds another or is `avoid`."""
    draw = {"time": _times, "date": _dates, "count": _counts, "amount": _amounts}.get(field.kind)
    drawn = draw(field, rng) if draw else _listed(field, rng)
    rng.shuffle(drawn)
    chosen: list[Mention] = []
    for mention in drawn:
        text = mention.typed.lower()
        clashes = any(text in m.typed.lower() or m.typed.lower() in text for m in chosen)
        if not clashes and mention.value.lower() != str(avoid).lower():
            chosen.append(mention)
    return chosen[:count]


def clock(minutes: int) -> str:
    """Write minutes since midnight as `HH:MM`."""
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _listed(field: Field, rng: Random) -> list[Mention]:
    values = rng.sample(field.values, min(8, len(field.values)))
    if field.kind == "closed":
        return [Mention(field, value, value.replace("_", " ")) for value in values]
    return [Mention(field, value, value) for value in values]


def _times(field: Field, rng: Random) -> list[Mention]:
    style = rng.choice(("{h}{m}{half}", "{h}{m} {half}", "{h}{m} {half}", "{clock}"))
    separator, step = rng.choice("::::."), rng.choice((60, 30, 30, 15, 15, 5))
    found = []
    for minutes in rng.sample(range(7 * 60, 22 * 60, step), 6):
        hour, minute = divmod(minutes, 60)
        typed = style.format(
            h=(hour - 1) % 12 + 1,
            m=f"{separator}{minute:02}" if minute else "",
            half="am" if hour < 12 else "pm",
            clock=clock(minutes),
        )
        found.append(Mention(field, clock(minutes), typed, minutes))
    return found


def _dates(field: Field, rng: Random) -> list[Mention]:
    if not field.is_choice and field.values:
        return _listed(field, rng)
    if rng.random() < 0.25:
        days = [day.lower() for day in _DAYS] if rng.random() < 0.4 else _DAYS
        return [Mention(field, day, day, rank) for rank, day in enumerate(days, 1)]
    style = rng.choice(("{d} {m}", "{m} {d}", "{d}{th} {m}", "{m} {d}{th}", "{d}{th} of {m}"))
    first, length = rng.randrange(11), rng.choice((3, 9, 9))
    found = []
    for rank in rng.sample(range(1, rng.choice((29, 29, 57))), 6):
        month, day = divmod(rank - 1, 28)
        day += 1
        suffix = {1: "st", 2: "nd", 3: "rd"}.get(day % 20, "th")
        typed = style.format(d=day, th=suffix, m=_MONTHS[first + month][:length])
        found.append(Mention(field, typed, typed, rank))
    return found


def _counts(field: Field, rng: Random) -> list[Mention]:
    like = int(rng.choice(field.values))
    if field.unit == "stars":
        numbers = range(1, 6)
    else:
        numbers = range(1, 10) if like <= 8 else range(like // 2, like * 2)
    spelt = rng.random() < 0.35 and numbers[-1] < len(NUMBERS)
    return [
        Mention(field, str(n), NUMBERS[n] if spelt else str(n), n) for n in rng.sample(numbers, 5)
    ]


def _amounts(field: Field, rng: Random) -> list[Mention]:
    like = re.fullmatch(r"([£$€₹]?)([1-9]\d+)((?: ?[a-zA-Z]+)?)", rng.choice(field.values))
    if not like:
        return _listed(field, rng)
    step = 5 * 10 ** max(0, len(like[2]) - 3) if len(like[2]) < 3 else 10 ** (len(like[2]) - 2)
    numbers = range(step, max(3 * int(like[2]), 8 * step), step)
    texts = {n: f"{like[1]}{n}{like[3]}" for n in rng.sample(numbers, 6)}
    return [Mention(field, text, text, n) for n, text in texts.items()]
