"""The predictions file that ConvLab's `dst/evaluate_unified_datasets.py` reads."""

import json
from collections.abc import Iterator
from pathlib import Path

from jodem_dst.core.schema import Schema
from jodem_dst.core.state import flatten, nest
from jodem_dst.evaluation.metrics import no_labels, scored
from jodem_dst.inference.tracking import Tracked
from jodem_dst.utils.files import replacing


def recorded(schema: Schema, tracked: Iterator[Tracked], path: Path) -> Iterator[Tracked]:
    """Pass `tracked` on, and write each labelled turn to `path` on the way."""
    # ConvLab looks only at the slots that the label lists, so every slot must be there.
    empty, separator = dict.fromkeys(schema.keys, ""), "["
    with replacing(path) as file:
        for conversation, updates in tracked:
            for turn, update in zip(conversation.turns, updates, strict=True):
                if turn.state is not None:
                    gold = scored(schema, empty | dict(turn.state))
                    ours = dict.fromkeys(gold, "") | scored(schema, flatten(update.state))
                    row = {"dialogue_id": conversation.id, "turn": update.turn, "state": nest(gold)}
                    file.write(separator + json.dumps(row | {"predictions": {"state": nest(ours)}}))
                    separator = ",\n"
            yield conversation, updates
        if separator == "[":
            raise no_labels()
        file.write("]\n")
