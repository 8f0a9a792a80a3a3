"""Plain transcripts: `User: ...` and `System: ...`, with blank lines between dialogues."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from jodem_dst.data.dialogues import Conversation
from jodem_dst.data.readers.messages import SPEAKERS, pair_up, parse_message
from jodem_dst.errors import JodemError

_SPEAKER = re.compile(r"\s*([^\W\d]\w{0,29})\s*[:：](?!//)(.*)")


def read_transcript(lines: Iterable[str], name: object) -> Iterator[Conversation]:
    """A line with no speaker continues the one above it. A heading above a dialogue is skipped."""
    count, heading = 0, None
    for is_text, block in groupby(enumerate(lines, 1), key=lambda row: bool(row[1].strip())):
        said: list[tuple[int, str, list[str]]] = []
        for number, line in block if is_text else ():
            match = _SPEAKER.match(line)
            if match and (said or match[1].lower() in SPEAKERS or match[2].strip()):
                said.append((number, match[1], [match[2].strip()]))
            elif said:
                said[-1][2].append(line.strip())
            elif count:
                raise _no_speaker(name, number)
            else:
                heading = heading or number
        if said:
            count += 1
            messages = (
                parse_message(
                    {"speaker": speaker, "utterance": " ".join(text).strip()}, f"{name}, line {at}"
                )
                for at, speaker, text in said
            )
            yield Conversation(str(count), pair_up(messages))
    if heading and not count:
        raise _no_speaker(name, heading)


def _no_speaker(name: object, line: int) -> JodemError:
    return JodemError(
        f"{name}, line {line}: no speaker. Begin the line with 'User:' or 'System:', "
        "or give JSON, JSON Lines or CSV."
    )
