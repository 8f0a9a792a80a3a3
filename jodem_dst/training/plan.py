"""Deals dialogues into steps, so that little is padded and no process waits long."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from random import Random
from typing import NamedTuple

GROUP_TOKENS = 450
"""The dialogues of a group share a schema and a call to the heads."""
_POOL = 400
"""How many dialogues are sorted by length together."""


class Item(NamedTuple):
    """A dialogue, or a part of a long one."""

    source: int
    dialogue: int
    part: int
    schema: int  # 0 is the model's own
    tokens: int


Step = list[list[list[Item]]]
"""For each process, a batch of groups."""


def deal(
    items: Sequence[Item],
    repeats: Sequence[float],
    overheads: Sequence[int],
    batch_tokens: int,
    processes: int,
    rng: Random,
) -> list[Step]:
    """Return an epoch's steps. `overheads` are the tokens of each schema's descriptions."""
    alike: dict[tuple[int, int], list[Item]] = defaultdict(list)
    for item in items:
        alike[item.source, item.schema].append(item)
    groups = [
        group
        for (source, _), members in alike.items()
        for done in range(ceil(repeats[source]))
        for group in _groups(members, min(GROUP_TOKENS, batch_tokens), rng)
        if rng.random() < repeats[source] - done
    ]
    rng.shuffle(groups)

    def cost(group: list[Item]) -> int:
        schema = group[0].schema
        return sum(item.tokens for item in group) + (overheads[schema] if schema else 0)

    # Groups under the model's own schema go together, to encode its descriptions once.
    ordered = []
    for is_own, budget in ((True, batch_tokens), (False, batch_tokens + overheads[0])):
        batches: list[list[list[Item]]] = []
        size = budget
        for group in (group for group in groups if (group[0].schema == 0) == is_own):
            if size + cost(group) / 2 > budget:
                batches.append([])
                size = 0
            batches[-1].append(group)
            size += cost(group)
        ordered += sorted(batches, key=lambda batch: sum(map(cost, batch)))
    count = ceil(len(ordered) / processes)
    steps = [
        [ordered[(at + process * count) % len(ordered)] for process in range(processes)]
        for at in range(count)
    ]
    rng.shuffle(steps)
    return steps


def _groups(members: Sequence[Item], tokens: int, rng: Random) -> Iterator[list[Item]]:
    order = rng.sample(members, len(members))
    for at in range(0, len(order), _POOL):
        group: list[Item] = []
        size = 0
        for item in sorted(order[at : at + _POOL], key=lambda item: item.tokens):
            if group and size + item.tokens / 2 > tokens:
                yield group
                group, size = [], 0
            group.append(item)
            size += item.tokens
        yield group
