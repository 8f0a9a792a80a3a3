"""Picks from two to four offered values, by position, by trait or by feature."""

import re
from collections.abc import Sequence

from corpus.generated.fields import Field
from corpus.generated.script import Script, phrases
from corpus.generated.talk import Unfit, choose, draw, question
from corpus.generated.values import Mention

_ORDINALS = (("first", "1st"), ("second", "2nd"), ("third", "3rd"), ("fourth", "4th"))
_BUDGET = re.compile("max|budget|limit|cap|ceiling", re.IGNORECASE)
_PLACE = re.compile(r"(restaurant|hotel|attraction) name|\b(venue|branch|site|room|place|hall)$")


def by_position(script: Script, fields: Sequence[Field]) -> None:
    """Say "the second one", "the latter", "not Tuesday, the other"."""
    rng = script.rng
    options = _options(script, choose(script, fields, _can_offer))
    field, index = options[0].field, rng.randrange(len(options))
    texts, extra = _with_times(script, fields, options)
    is_numbered = field.kind in ("name", "closed") and rng.random() < 0.2
    system = _offer(script, field, texts, is_numbered=is_numbered)
    other = rng.choice([i for i in range(len(options)) if i != index])
    ways = ["place"] * 3 + ["number"] * 4 * is_numbered
    ways += ["last"] * 2 * (index == len(options) - 1)
    ways += {(0, 2): ["first"], (1, 2): ["second"], (1, 3): ["middle"]}.get(
        (index, len(options)), []
    )
    ordinal = _ORDINALS[index][rng.random() < 0.15]
    which = script.phrase(f"which.{rng.choice(ways)}", ordinal=ordinal, number=index + 1)
    if len(options) == 2 and rng.random() < 0.15:
        user = script.phrase("user.pick_other", old=options[other].typed)
    elif rng.random() < 0.08:
        user = script.phrase("user.pick_after", old=_ORDINALS[other][0], which=which)
    else:
        user = script.phrase("user.pick", which=which)
    labels = [mention.label for mention in (options[index], *extra[index : index + 1])]
    script.add(system, user, *labels, rejection=options[other].rejection)


def by_value(script: Script, fields: Sequence[Field]) -> None:
    """Say "the later one", "the smallest", "the morning one"."""
    kinds = ("time", "date", "count", "amount")
    field = choose(script, fields, lambda f: _can_offer(f) and f.kind in kinds)
    options = _options(script, field)
    ranks = [option.rank for option in options]
    if not all(ranks):
        raise Unfit
    index, which = _extreme(script, "when" if field.kind in kinds[:2] else "size", ranks)
    if field.kind == "time" and script.rng.random() < 0.3:
        # Either word may be used of the hours from four to six.
        parts = ["morning" if r < 720 else "afternoon" if r < 1080 else "evening" for r in ranks]
        if parts.count(parts[index]) == 1 and not any(960 < rank < 1080 for rank in ranks):
            which = script.phrase("which.part", part=parts[index])
    system = _offer(script, field, [option.typed for option in options])
    script.add(system, script.phrase("user.pick", which=which), options[index].label)


def by_fact(script: Script, fields: Sequence[Field]) -> None:
    """Say "the cheaper one", "the nearest". The fact itself stays out of the state."""
    rng = script.rng
    field = choose(script, fields, lambda f: _can_offer(f) and f.kind not in ("count", "amount"))
    options = _options(script, field)
    traits = ["distance", "rating"] if field.kind == "name" else []
    amounts = [key[1] for key, slot in script.schema.slots.items() if slot.kind == "amount"]
    if all(map(_BUDGET.search, amounts)) and field.key[1] != "price range":
        traits += ["price"] * 3
    if not traits:
        raise Unfit
    trait = rng.choice(traits)
    span = {"price": range(5, rng.choice((30, 99, 400))), "distance": range(2, 25)}
    ranks = rng.sample(span.get(trait, range(30, 50)), len(options))
    template, currency = script.template(phrases()["facts"][trait]), rng.choice("£$€")
    texts = [
        template.format(value=o.typed, number=r / 10 if trait == "rating" else r, currency=currency)
        for o, r in zip(options, ranks, strict=True)
    ]
    index, which = _extreme(script, trait, ranks)
    user = script.phrase("user.pick", which=which)
    script.add(_offer(script, field, texts), user, options[index].label)


def by_feature(script: Script, fields: Sequence[Field]) -> None:
    """Say "the one with the garden", "not the balcony, the other"."""
    rng = script.rng
    places = [f for f in fields if f.kind == "name" and _PLACE.search(" ".join(f.key))]
    field = choose(script, places, _can_offer)
    options = _options(script, field)
    drawn = [(way, noun) for way, nouns in phrases()["features"].items() for noun in nouns]
    ways, nouns = zip(*rng.sample(drawn, len(options)), strict=True)
    parts = [
        script.phrase(f"has.{way}", value=option.typed, noun=noun)
        for option, way, noun in zip(options, ways, nouns, strict=True)
    ]
    joint = rng.choice((". ", ". ", "; ", ", and ", ", while "))
    system = script.phrase("system.featured", options=joint.join(parts))
    index, other = rng.sample(range(len(options)), 2)
    which, unwanted = (script.phrase(f"with.{ways[i]}", noun=nouns[i]) for i in (index, other))
    if len(options) == 2 and rng.random() < 0.12:
        user = script.phrase("user.pick_unlike", old=unwanted)
    elif rng.random() < 0.15:
        user = script.phrase("user.pick_over", old=unwanted, which=which)
    else:
        user = script.phrase("user.pick", which=which)
    script.add(system, user, options[index].label)


def _can_offer(field: Field) -> bool:
    return field.is_choice and not field.is_flag


def _options(script: Script, field: Field) -> list[Mention]:
    options = draw(script, field, script.rng.choice((2, 2, 2, 3, 3, 4)), least=2)
    if any(
        re.search(r",| or |\b(first|second|third|last|middle)\b", o.typed.lower()) for o in options
    ):
        raise Unfit
    # Weekdays stay in order, or nobody could tell which comes first.
    is_weekday = field.kind == "date" and options[0].typed.isalpha()
    if is_weekday or script.rng.random() < 0.7:
        options.sort(key=lambda option: option.rank)
    return options


def _with_times(
    script: Script, fields: Sequence[Field], options: list[Mention]
) -> tuple[list[str], list[Mention]]:
    """Sometimes offer each value with a time, which the pick then takes too."""
    field = options[0].field
    times = [f for f in fields if f.kind == "time"]
    fits = field.kind in ("date", "name") and sum(f.kind == field.kind for f in fields) == 1
    if fits and len(times) == 1 and times[0].is_choice and script.rng.random() < 0.4:
        extra = draw(script, times[0], len(options))
        return [f"{a.typed} at {b.typed}" for a, b in zip(options, extra, strict=True)], extra
    return [option.typed for option in options], []


def _offer(script: Script, field: Field, texts: list[str], *, is_numbered: bool = False) -> str:
    if is_numbered:
        mark = script.rng.choice(("{})", "{}.", "({})"))
        listed = " ".join(f"{mark.format(n)} {text}" for n, text in enumerate(texts, 1))
    else:
        listed = f"{', '.join(texts[:-1])} or {texts[-1]}"
    offer = script.phrase("system.numbered" if is_numbered else "system.options", options=listed)
    slots = script.schema.domains[field.key[0]].slots.values()
    is_alone = sum(slot.kind == field.kind for slot in slots) == 1
    is_plain = field.kind == "closed" or (is_alone and field.kind in ("time", "date"))
    if is_plain and is_alone and script.rng.random() < 0.6:
        return offer
    return f"{question(script, field)} {offer[0].upper()}{offer[1:]}"


def _extreme(script: Script, trait: str, ranks: list[int]) -> tuple[int, str]:
    """Pick the lowest or the highest, and return its place with the words that ask for it."""
    ways = phrases()["which"][trait]
    chance = {"price": 0.8, "distance": 0.9, "rating": 0}.get(trait, 0.5)
    is_low = script.rng.random() < chance
    way = ("low" if is_low else "high") + ("er" if len(ranks) == 2 else "est")
    return ranks.index(min(ranks) if is_low else max(ranks)), script.template(ways[way])
