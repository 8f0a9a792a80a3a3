"""The moves that all scenes share: asking for a slot, naming it and answering."""

from collections.abc import Callable, Sequence

from corpus.generated.fields import Field
from corpus.generated.script import Script
from corpus.generated.values import Mention, mentions


class Unfit(Exception):
    """The domain has no slot or too few values for this scene. Nothing has been said yet."""


def choose(script: Script, fields: Sequence[Field], suits: Callable[[Field], object]) -> Field:
    """Draw an empty slot that suits."""
    if not (options := [f for f in fields if suits(f) and script.held(f.key) is None]):
        raise Unfit
    return script.rng.choice(options)


def draw(script: Script, field: Field, count: int, least: int | None = None) -> list[Mention]:
    """Draw `count` new values of a slot, or at least `least`."""
    found = mentions(field, count, script.rng, script.held(field.key))
    if len(found) < (least or count):
        raise Unfit
    return found


def question(script: Script, field: Field) -> str:
    """Ask for a slot, in words from its description or name."""
    options = [*field.questions, *field.questions]
    if field.clause:
        options += [script.phrase("system.ask_clause", clause=field.clause) for _ in range(2)]
    options += [script.phrase("system.ask_noun", noun=noun) for noun in field.nouns]
    text = script.rng.choice(options)
    return text[0].upper() + text[1:]


def ask(script: Script, *fields: Field) -> str:
    """Return a system turn that asks for these slots."""
    ack = script.phrase("system.ack") if script.turns else ""
    return " ".join([ack, *(question(script, field) for field in fields)]).strip()


def invite(script: Script) -> str:
    """Return a system turn that asks for nothing in particular."""
    if script.turns or script.lead:
        return script.phrase("system.invite")
    return script.rng.choice(("", script.phrase("system.greeting")))


def named(script: Script, mention: Mention) -> str:
    """Give a value with the words for its slot."""
    field = mention.field
    if field.nouns:
        return script.phrase("user.named", noun=script.rng.choice(field.nouns), value=mention.typed)
    return script.phrase("user.named_clause", clause=field.clause, value=mention.typed)


def can_name(field: Field) -> bool:
    """Say whether `named` works for a slot."""
    return not field.is_flag and bool(field.nouns or field.clause)


def answer(script: Script, mention: Mention) -> None:
    """Add a question and its plain answer."""
    user = script.phrase("user.answer", value=mention.typed)
    script.add(ask(script, mention.field), user, mention.label)


def counted(typed: str, number: int, unit: str) -> str:
    """Put a unit after a number, in the singular for one."""
    if number == 1:
        irregular = {"people": "person", "children": "child"}
        if unit.endswith(("xes", "sses", "ches", "shes")):
            unit = unit[:-2]
        elif unit.endswith("ies"):
            unit = f"{unit[:-3]}y"
        else:
            unit = irregular.get(unit, unit.removesuffix("s"))
    return f"{typed} {unit}"
