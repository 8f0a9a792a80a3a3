"""MultiWOZ 2.1, 2.3 and 2.4 in their original layout: `data.json` and lists of ids."""

from collections.abc import Iterator, Mapping
from typing import Any

from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.multiwoz.act_names import unified_slot, unified_value
from jodem_dst.data.readers.json_stream import JsonStream
from jodem_dst.data.readers.messages import parse_dialogue
from jodem_dst.data.readers.sources import Source
from jodem_dst.data.readers.splits import Splits
from jodem_dst.errors import JodemError

_LISTS = {"valListFile": "validation", "testListFile": "test"}


def _bare(dialogue_id: str) -> str:
    return dialogue_id.strip().removesuffix(".json")


def _read_lists(files: Mapping[str, Source]) -> dict[str, set[str]]:
    """Return the ids of each split that has a list. It is plain text, whatever its name says."""
    lists: dict[str, set[str]] = {}
    for name, source in files.items():
        if split := _LISTS.get(name.partition(".")[0]):
            with source.open() as file:
                lists.setdefault(split, set()).update(_bare(line) for line in file if line.strip())
    return lists


def read_original(
    stream: JsonStream, source: Source, files: Mapping[str, Source], splits: Splits
) -> Iterator[Conversation]:
    """Unlisted dialogues are training data. With no lists, the corpus has no splits."""
    lists = _read_lists(files)
    if splits.shuns_test and "test" not in lists:
        raise JodemError(
            f"{source} has no testListFile, so its test dialogues cannot be left out. Put "
            "MultiWOZ's valListFile.txt and testListFile.txt beside it, as `jodem data fetch` "
            "does. If it has no test dialogues, an empty testListFile.txt will do."
        )
    listed = {name: split for split in _LISTS.values() for name in lists.get(split, ())}
    for _ in stream.members():
        where, dialogue_id = stream.where, stream.key()
        body = stream.value()
        split = listed.get(_bare(dialogue_id), "train") if listed else None
        if not splits.wants(split):
            continue
        try:
            turns = list(_turns(body["log"]))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise JodemError(
                f"{where}: {dialogue_id} is not in MultiWOZ's layout ({error!r}). "
                "Download it again."
            ) from None
        yield parse_dialogue({"turns": turns, "data_split": split}, where, dialogue_id)


def _turns(log: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for index, entry in enumerate(log):
        turn = {"speaker": "system" if index % 2 else "user", "utterance": entry["text"].strip()}
        turn["dialogue_acts"] = {"all": list(_acts(entry.get("dialog_act") or {}))}
        if index % 2 == 0 and index + 1 < len(log):  # The state stands in the system's reply.
            turn["state"] = _state(log[index + 1]["metadata"])
        yield turn


def _state(metadata: dict[str, Any]) -> dict[str, dict[str, str]]:
    return {
        domain: {
            slot: unified_value(value)
            for name, value in (parts.get("semi", {}) | parts.get("book", {})).items()
            if name not in ("booked", "ticket") and (slot := unified_slot(domain, name))
        }
        for domain, parts in metadata.items()
    }


def _acts(acts: dict[str, list[list[str]]]) -> Iterator[dict[str, str]]:
    for name, pairs in acts.items():
        domain, _, intent = name.lower().partition("-")
        for old, _ in pairs:
            if (slot := unified_slot(domain, old)) is not None:
                yield {"intent": intent, "domain": domain, "slot": slot}
