"""Answers, pairs, relative changes, corrections and refusals. Each adds up to three turns."""

import re
from collections.abc import Sequence
from itertools import permutations

from corpus.generated.fields import Field
from corpus.generated.script import Script
from corpus.generated.talk import (
    Unfit,
    answer,
    ask,
    can_name,
    choose,
    counted,
    draw,
    invite,
    named,
    question,
)
from corpus.generated.values import NUMBERS, Mention, clock

_LENGTHS = {
    10: ("10 minutes", "ten minutes", "10 mins"),
    15: ("15 minutes", "fifteen minutes", "15 mins", "a quarter of an hour"),
    20: ("20 minutes", "twenty minutes"),
    30: ("half an hour", "half an hour", "30 minutes", "30 mins", "thirty minutes"),
    45: ("45 minutes", "45 mins"),
    60: ("an hour", "an hour", "one hour", "1 hour"),
    90: ("an hour and a half", "90 minutes"),
    120: ("two hours", "2 hours", "2 hrs"),
    180: ("three hours", "3 hours"),
}


def bare_answer(script: Script, fields: Sequence[Field]) -> None:
    """An answer that only the question ties to its slot, perhaps with a second value or a slip."""
    field, chance = choose(script, fields, _is_askable), script.rng.random()
    if field.is_flag:
        value = script.rng.choice(("yes", "no"))
        asked = (
            field.questions or (f"{script.rng.choice(field.nouns)}?",) if not field.clause else ()
        )
        system = script.rng.choice(asked) if asked else f"Can you confirm {field.clause}?"
        script.add(system, script.phrase(f"user.{value}"), Mention(field, value, value).label)
    elif chance < 0.25:
        other = choose(script, fields, lambda f: f is not field and can_name(f))
        (first,), (second,) = draw(script, field, 1), draw(script, other, 1)
        user = script.phrase("user.both", first=first.typed, second=named(script, second))
        script.add(ask(script, field), user, first.label, second.label)
    elif chance < 0.45:
        old, new = draw(script, field, 2)
        way = "user.answer_past" if field.is_choice and chance < 0.35 else "user.answer_slip"
        user = script.phrase(way, old=old.typed, value=new.typed)
        script.add(ask(script, field), user, new.label)
    else:
        answer(script, *draw(script, field, 1))


def pair(script: Script, fields: Sequence[Field]) -> None:
    """Two slots of one kind in one turn, in either order."""
    rng = script.rng
    empty = [field for field in fields if can_name(field) and script.held(field.key) is None]
    pairs = [(a, b) for a, b in permutations(empty, 2) if _are_alike(a, b)]
    if not pairs:
        raise Unfit
    first, second = _two_values(script, *rng.choice(pairs))
    roles = {mention.field.role: mention.typed for mention in (first, second)}
    system, chance = invite(script), rng.random()
    if (
        roles.keys() == {"start", "end"}
        and first.field.kind in ("name", "closed", "time", "date")
        and chance < 0.6
    ):
        user = script.phrase(
            "user.period" if first.field.kind in ("time", "date") else "user.route", **roles
        )
    elif first.field.unit and second.field.unit and chance < 0.6:
        a, b = (counted(m.typed, m.rank, m.field.unit) for m in (first, second))
        user = script.phrase("user.counted", first=a, second=b)
    elif chance > 0.8 and "," not in first.typed + second.typed:
        system = ask(script, first.field, second.field)
        user = script.phrase("user.both_bare", first=first.typed, second=second.typed)
    else:
        if rng.random() < 0.3:  # What is named outranks the order of the questions.
            system = ask(script, *rng.sample([first.field, second.field], rng.choice((1, 2))))
        user = script.phrase("user.both", first=named(script, first), second=named(script, second))
    script.add(system, user, first.label, second.label)


def relative(script: Script, fields: Sequence[Field]) -> None:
    """A count or a time, and then "two more" or "an hour earlier"."""
    rng = script.rng
    options = [f for f in fields if f.kind == "time" or (f.kind == "count" and f.is_tally)]
    if not options:
        raise Unfit
    field = rng.choice(options)
    held = script.held(field.key)
    is_fresh = held is None
    if is_fresh:
        (start,) = draw(script, field, 1)
        answer(script, start)
        held, system = start.value, script.phrase("system.noted", value=start.typed)
    elif re.fullmatch(r"[\d:]+", str(held)) and field.nouns:
        system = invite(script)
    else:
        raise Unfit
    move = _shift if field.kind == "time" else _step
    value, way, parts = move(script, field, str(held), is_fresh)
    change = script.phrase(f"changes.{way}", **parts)
    before, words, after = re.split("[<>]", change)
    change = before + words + after
    if way in ("add", "remove"):
        user = change
    elif field.nouns and not parts.get("unit") and (not is_fresh or rng.random() < 0.2):
        user = script.phrase("user.change_named", noun=rng.choice(field.nouns), change=change)
    else:
        user = script.phrase("user.change", change=change)
    script.add(system, user, Mention(field, value, words).label)


def correction(script: Script, fields: Sequence[Field]) -> None:
    """A value, and then "not that, this"."""
    rng = script.rng
    field = choose(script, fields, lambda f: not f.is_flag)
    old, new = draw(script, field, 2)
    answer(script, old)
    if rng.random() < 0.5:
        system, way = script.phrase("system.noted", value=old.typed), "user.amend"
    elif field.nouns and rng.random() < 0.5:
        noun, way = rng.choice(field.nouns), "user.correct"
        system = script.phrase("system.read_back_noun", noun=noun, value=old.typed)
    else:
        system, way = script.phrase("system.read_back", value=old.typed), "user.correct"
    user = script.phrase(way, old=old.typed, value=new.typed)
    script.add(system, user, new.label, rejection=old.rejection)


def offer(script: Script, fields: Sequence[Field]) -> None:
    """One value offered, and taken, countered or refused."""
    field = choose(script, fields, lambda f: f.is_choice and not f.is_flag)
    old, new = draw(script, field, 2)
    system = f"{question(script, field)} {script.phrase('system.offer', value=old.typed)}"
    chance = script.rng.random()
    if chance < 0.2:
        script.add(system, script.phrase("user.accept"), old.label)
    elif chance < 0.4:
        user = script.phrase("user.counter", old=old.typed, value=new.typed)
        script.add(system, user, new.label, rejection=old.rejection)
    else:
        way = "user.refuse" if chance < 0.8 else "user.exclude"
        system = system if chance < 0.8 else ask(script, field)
        script.add(system, script.phrase(way, old=old.typed), rejection=old.rejection)
        if script.rng.random() < 0.6:
            system = script.phrase("system.second_offer", value=new.typed)
            script.add(system, script.phrase("user.accept"), new.label)


def dontcare(script: Script, fields: Sequence[Field]) -> None:
    """A slot left open, by a bare answer or by name beside another slot's value."""
    field = choose(script, fields, lambda f: f.is_choice and not f.is_flag and f.key[1] != "name")
    label = f"{'.'.join(field.key)}: dontcare"
    if field.nouns and script.rng.random() < 0.35:
        other = choose(script, fields, lambda f: f is not field and not f.is_flag)
        (value,) = draw(script, other, 1)
        open_one = script.phrase("user.dontcare_named", noun=script.rng.choice(field.nouns))
        user = script.phrase("user.both", first=value.typed, second=open_one)
        script.add(ask(script, other), user, value.label, label)
    else:
        script.add(ask(script, field), script.phrase("user.dontcare"), label)


def _is_askable(field: Field) -> bool:
    if not field.is_flag:
        return True
    is_asked = field.clause.startswith("whether") or not field.clause
    return set(field.values) == {"yes", "no"} and is_asked


def _are_alike(a: Field, b: Field) -> bool:
    return a.kind == b.kind and (a.kind != "closed" or bool(set(a.values) & set(b.values)))


def _two_values(script: Script, a: Field, b: Field) -> tuple[Mention, Mention]:
    """Draw different values, with the start of a period before its end."""
    if a.kind in ("time", "date") and a.is_choice and b.is_choice:
        x, y = draw(script, a, 2)
        if (
            "start" in (a.role, b.role)
            or "end" in (a.role, b.role)
            or "leave at" in (*a.key, *b.key)
        ):
            is_first = a.role == "start" or b.role == "end" or a.key[1] == "leave at"
            x, y = sorted((x, y), key=lambda mention: mention.rank, reverse=not is_first)
        return x, Mention(b, y.value, y.typed, y.rank)
    (x,), (y,) = draw(script, a, 1), draw(script, b, 1)
    if x.value.lower() == y.value.lower():
        raise Unfit
    return x, y


def _shift(script: Script, field: Field, held: str, _: bool) -> tuple[str, str, dict[str, str]]:
    start = int(held[:2]) * 60 + int(held[3:])
    moves = [m for n in (*_LENGTHS, 30, 60, 60) for m in (n, -n) if 0 < start + m < 24 * 60]
    move = script.rng.choice(moves)
    length = script.rng.choice(_LENGTHS[abs(move)])
    return clock(start + move), "later" if move > 0 else "earlier", {"length": length}


def _step(
    script: Script, field: Field, held: str, is_fresh: bool
) -> tuple[str, str, dict[str, str]]:
    rng = script.rng
    sizes = (1, 1, 1, 2, 2, 3, 4) if int(held) < 20 else (2, 5, 10, 10, 15)
    move = rng.choice([m for n in sizes for m in (n, -n) if int(held) + m > 0])
    size = abs(move)
    number = NUMBERS[size] if size < len(NUMBERS) and rng.random() < 0.6 else str(size)
    unit = counted("", size, field.unit) if field.unit and rng.random() < 0.6 else ""
    is_verb = (is_fresh or unit) and rng.random() < 0.25
    ways = ("add", "remove") if is_verb else ("more", "fewer")
    return str(int(held) + move), ways[move < 0], {"number": number, "unit": unit}
