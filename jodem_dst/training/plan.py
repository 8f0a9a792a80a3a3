"""Deals dialogues into steps, so that little is padded and no process waits long."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from random import Random
from typing import NamedTuple

GROUP_TOKENS = 560
"""The dialogues of a group share the encoding of a schema, and a call to the heads."""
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
    """Return an epoch's steps. `overheads` are what each schema's descriptions cost, in tokens."""
    alike: dict[tuple[int, int], list[Item]] = defaultdict(list)
    for item in items:
        for done in range(ceil(repeats[item.source])):
            if rng.random() < repeats[item.source] - done:
                alike[done, item.schema].append(item)
    size = min(GROUP_TOKENS, batch_tokens)
    groups = [group for members in alike.values() for group in _groups(members, size, rng)]
    rng.shuffle(groups)

    # Groups under the model's own schema go together, to encode its descriptions once.
    batches = [
        batch
        for is_own in (True, False)
        for batch in _fill([g for g in groups if (g[0].schema == 0) == is_own], batch_tokens)
    ]
    rng.shuffle(batches)
    batches.sort(key=lambda batch: _cost(batch, overheads))
    steps = [
        [batches[(at + process) % len(batches)] for process in range(processes)]
        for at in range(0, len(batches), processes)
    ]
    rng.shuffle(steps)
    return steps


def _cost(batch: list[list[Item]], overheads: Sequence[int]) -> int:
    schemas = {group[0].schema for group in batch}
    return sum(item.tokens for g in batch for item in g) + sum(overheads[s] for s in schemas)


def _fill(groups: list[list[Item]], tokens: int) -> Iterator[list[list[Item]]]:
    batch: list[list[Item]] = []
    size = 0
    for group in groups:
        if batch and size + sum(item.tokens for item in group) / 2 > tokens:
            yield batch
            batch, size = [], 0
        batch.append(group)
        size += sum(item.tokens for item in group)
    if batch:
        yield batch


def _groups(members: Sequence[Item], tokens: int, rng: Random) -> Iterator[list[Item]]:
    order = rng.sample(members, len(members))
    for at in range(0, len(order), _POOL):
        pool = sorted(order[at : at + _POOL], key=lambda item: item.tokens)
        total = sum(item.tokens for item in pool)
        groups: list[list[Item]] = [[] for _ in range(max(1, round(total / tokens)))]
        before = 0
        for item in pool:
            groups[(2 * before + item.tokens) * len(groups) // (2 * total)].append(item)
            before += item.tokens
        yield from filter(None, groups)
