"""Short dialogues from templates, for what a few hundred written examples do not teach."""

import re
from collections.abc import Sequence
from contextlib import suppress
from random import Random

from corpus.generated import picks, scenes
from corpus.generated.fields import Field, fields_of
from corpus.generated.script import Script
from corpus.generated.talk import Unfit
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.errors import JodemError

GROUP = 6
"""How many dialogues in a row share a schema, so that they can share a batch."""
MULTIWOZ_SHARE = 0.2
PREFIX_SHARE = 0.35
"""How many start with the first turns of a written dialogue."""
SCENES = {
    picks.by_position: 5,
    picks.by_value: 3,
    picks.by_fact: 2,
    picks.by_feature: 8,
    scenes.relative: 4,
    scenes.pair: 6,
    scenes.bare_answer: 2,
    scenes.correction: 2,
    scenes.offer: 2,
    scenes.dontcare: 1.5,
}
_ENDINGS = ("go", "cancel", "restart", "bye", "other", "another")


def generate(
    conversations: Sequence[Conversation], count: int, seed: int = 0
) -> list[Conversation]:
    """Make `count` dialogues from the schemas, values and openings of written `conversations`."""
    rng, fields = Random(seed), fields_of(conversations)
    if not fields:
        raise JodemError("None of these dialogues has a slot that can be asked for.")
    written: dict[str, list[Conversation]] = {}
    for conversation in conversations:
        assert conversation.schema
        written.setdefault(conversation.schema.name, []).append(conversation)
    names = sorted(fields)
    made: list[Conversation] = []
    while len(made) < count:
        is_multiwoz = "multiwoz" in fields and rng.random() < MULTIWOZ_SHARE
        name = "multiwoz" if is_multiwoz else rng.choice(names)
        for _ in range(GROUP):
            source = rng.choice(written[name])
            if turns := _dialogue(source, fields[name], rng):
                made.append(Conversation(f"generated-{len(made)}", turns, schema=source.schema))
    return made[:count]


def _dialogue(
    source: Conversation, fields: dict[str, list[Field]], rng: Random
) -> tuple[Turn, ...]:
    assert source.schema
    prefix = source.turns[: rng.choice((1, 1, 2, 3))] if rng.random() < PREFIX_SHARE else ()
    if prefix and not _goes_on(prefix, fields):
        prefix = ()
    domain = prefix[-1].domains[0] if prefix else rng.choice(list(fields))
    script = Script(source.schema, prefix, "", rng)
    if not prefix and len(source.schema.domains) > 1:
        script.lead = script.phrase("system.topic", domain=re.sub(r"[\W_]+", " ", domain))
    length = len(prefix) + rng.choice((1, 2, 2, 3))
    for scene in rng.choices(list(SCENES), list(SCENES.values()), k=12):
        if len(script.turns) >= length or (script.turns and script.turns[-1].acts["go"]):
            break
        with suppress(Unfit):
            scene(script, _open(script, fields[domain]))
    return tuple(script.turns) if len(script.turns) > len(prefix) else ()


def _goes_on(prefix: Sequence[Turn], fields: dict[str, list[Field]]) -> bool:
    last = prefix[-1]
    is_over = last.requests or any(last.acts[act] for act in _ENDINGS)
    return len(last.domains) == 1 and last.domains[0] in fields and not is_over


def _open(script: Script, fields: list[Field]) -> list[Field]:
    """Leave out MultiWOZ's wishes once a place is chosen, since a new one might withdraw it."""
    if script.schema.name == "multiwoz" and script.held((fields[0].key[0], "name")):
        return [field for field in fields if field.key[1].startswith("book ")]
    return fields
