"""Plain transcripts: `User: ...` and `System: ...`, with something between dialogues."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from rapidfuzz.distance import OSA

from jodem_dst.core.state import Speaker
from jodem_dst.data.dialogues import MAX_UTTERANCE, Conversation
from jodem_dst.data.readers.messages import pair_up, parse_message
from jodem_dst.data.readers.speakers import Speakers, unknown_speaker, words_of
from jodem_dst.data.readers.transcript_lines import Line
from jodem_dst.errors import JodemError

_ONE_DIALOGUE = ("dialogue", "dialog", "conversation")
"""Under such a heading, a blank line ends nothing. A numbered chat may hold several dialogues."""
_INLINE = re.compile(r"(?<=\s)(\w+): ")


@dataclass
class _Said:
    """A speaker's line, and the lines from there to the next one."""

    side: Speaker
    line: Line
    below: list[Line] = field(default_factory=list)


def read_transcript(
    lines: Iterable[str], name: object, speakers: Speakers
) -> Iterator[Conversation]:
    """A line with no speaker continues the one above it, unless it is a heading or a rule."""
    reader, numbers = _Reader(name, speakers), count(1)
    earlier: list[_Said] = []
    for block in reader.blocks(lines):
        reader.check_spacing(earlier, block)
        if earlier:  # It is held back, since the next block may show that it is not whole.
            yield reader.conversation(str(next(numbers)), earlier)
        earlier = block
    if earlier:
        yield reader.conversation(str(next(numbers)), earlier)


@dataclass(frozen=True)
class _Reader:
    name: object
    speakers: Speakers
    headings: set[str] = field(default_factory=lambda: {*_ONE_DIALOGUE, "chat", "transcript"})
    """Nouns that make a heading with a number. "Ticket 2" is one only if the file begins so."""

    def blocks(self, lines: Iterable[str]) -> Iterator[list[_Said]]:
        """Yield the messages of each dialogue."""
        block: list[_Said] = []
        is_headed = False
        for gap, said in self._gaps(lines):
            if not block and not said and any(line.text for line in gap):
                raise self._no_speaker(next(line for line in gap if line.text))
            if not block:
                titles = (line for line in gap if line.may_be_title)
                self.headings.update(n for line in titles if (n := line.numbered) is not None)
            cut = self._end_of_message(gap) if block else 0
            between = gap[cut:]
            if block:
                block[-1].below = gap[:cut]
                self._check_paragraph(block[-1], said)
            if said:
                self._check_preamble(between, said)
            # Under "Dialogue 2", a blank line does not end the dialogue.
            if any(line.text or not is_headed for line in between) or not said:
                if block:
                    yield block
                block, is_headed = [], any(line.numbered in _ONE_DIALOGUE for line in between)
            if said:
                block.append(said)

    def conversation(self, dialogue_id: str, block: list[_Said]) -> Conversation:
        self._check_names(block)
        self._check_stamps(block)
        labels = {said.side: said.line.label for said in block}
        messages = []
        for said, following in zip(block, [*block[1:], None], strict=True):
            # Between two messages of one speaker, a label is likely the other speaker's name.
            is_answered = "user" in labels and not (following and following.side == said.side)
            for line in said.below:
                is_name = line.has_name if is_answered else 0 < len(line.label.split()) <= 6
                is_reply = is_answered and said.side == "system"
                if is_name and not is_reply and line.has_bullet <= said.line.has_bullet:
                    raise self._unknown(line)
            theirs = labels.get("system" if said.side == "user" else "user", "")
            self._check_hidden_speakers(said, theirs, is_answered=is_answered)
            text = " ".join(filter(None, [said.line.rest, *(line.text for line in said.below)]))
            record = {"speaker": said.side, "utterance": text}
            messages.append(parse_message(record, self._where(said.line)))
        return Conversation(dialogue_id, pair_up(messages, self._where(block[0].line)))

    def check_spacing(self, earlier: list[_Said], block: list[_Said]) -> None:
        """Raise if the system's words stand apart from the user's that they belong with."""
        before, now = ({said.side for said in part} for part in (earlier, block))
        is_reply = earlier and earlier[-1].side == "user" and now == {"system"}
        if is_reply or (before, now) == ({"system"}, {"user"}):
            self.conversation("", earlier if now == {"user"} else block)  # An unknown speaker?
            raise JodemError(
                f"{self._where(block[0].line)}: a blank line or a rule ends a dialogue, which "
                "leaves the system speaking alone here. Remove those inside a dialogue or, to keep "
                "blank lines, put a heading such as 'Dialogue 1' above each."
            )

    def _gaps(self, lines: Iterable[str]) -> Iterator[tuple[list[Line], _Said | None]]:
        """Yield each speaker's line, and then None, after the other lines that precede it."""
        gap: list[Line] = []
        size, last = 0, None
        for line in (Line.parse(number, text) for number, text in enumerate(lines, 1)):
            # In a reply, "- Guest: Ann" is an item of a list.
            is_item = last and last.side == "system" and line.has_bullet > last.line.has_bullet
            if line.label and not is_item and (side := self.speakers.side(line.label)):
                yield gap, (last := _Said(side, line))
                gap, size = [], 0
            elif line.text or not gap or gap[-1].text:
                gap.append(line)
                if (size := size + len(line.text)) > MAX_UTTERANCE:
                    first = next(line for line in gap if line.text)
                    raise self._too_long(first) if last else self._no_speaker(first)
        yield gap, None

    def _check_paragraph(self, said: _Said, following: _Said | None) -> None:
        """Raise if a message's last paragraph could be the next dialogue's title."""
        blanks = [at for at, line in enumerate(said.below) if not line.text or line.is_divider]
        if not blanks or not following:
            return
        above, last = [said.line, *said.below][blanks[-1]], said.below[blanks[-1] + 1 :]
        if not (above.text.endswith(":") or any(line.is_prose for line in last)):
            if last[0].has_name and not last[0].is_detail:
                raise self._unknown(last[0])
            raise JodemError(
                f"{self._where(last[0])}: this could be a heading, or the end of the message "
                "above. Begin a heading with '# ', or remove the blank line or rule above it."
            )

    def _check_preamble(self, lines: list[Line], said: _Said) -> None:
        """Raise if what is about to be skipped, above a dialogue, could be somebody's words."""
        for line in lines:
            if line.is_divider or line.numbered in self.headings or line.is_detail:
                continue
            if line.has_name and line.rest:
                raise self._unknown(line)
            is_answered = said.side == "system" and len(line.text.split()) > 3
            if line is lines[-1] and (is_answered or line.text.endswith(("?", "!"))):
                raise self._no_speaker(line)

    def _check_names(self, block: list[_Said]) -> None:
        """Raise if one side has two names, of which one may be a word of the other's message."""
        first: dict[Speaker, str] = {}
        for said in block:
            name, other = said.line.label, first.setdefault(said.side, said.line.label)
            is_certain = self.speakers.is_certain(name) and self.speakers.is_certain(other)
            if words_of(name) != words_of(other) and not is_certain:
                raise JodemError(
                    f"{self._where(said.line)}: both {other!r} and {name!r} would be the "
                    f"{said.side}. If they are, give each as a --{said.side}-name. If one is part "
                    "of a message, join it to the line above."
                )

    def _check_stamps(self, block: list[_Said]) -> None:
        """Raise at a timestamp with no speaker, which would be read as a time that was said."""
        alone = [said.below[-1] for said in block if said.below and said.below[-1].is_stamp]
        events = [
            line for said in block if said.line.has_stamp for line in said.below if line.has_stamp
        ]
        if strays := events or (alone if len(alone) > 1 else []):
            raise JodemError(
                f"{self._where(strays[0])}: a timestamp with no speaker. Remove it, or write the "
                "line as '[10:01] User: ...'. If it is part of a message, join it to the line "
                "above."
            )

    def _check_hidden_speakers(self, said: _Said, theirs: str, *, is_answered: bool) -> None:
        """Raise if a message seems to hold the other side's, behind a name that is badly typed."""

        def is_other(name: str) -> bool:
            is_sure = self.speakers.is_certain(name) or name == theirs
            return bool(name) and is_sure and self.speakers.side(name) not in (None, said.side)

        for line in said.below:
            if len(theirs) > 3 and OSA.distance(line.label.removesuffix("s"), theirs) == 1:
                raise self._unknown(line)
            has_no_colon = not is_answered and is_other(line.text.partition(" ")[0])
            if not line.has_bullet and (has_no_colon or is_other(line.marked_name)):
                raise self._no_speaker(line)
        if not theirs and any(map(is_other, _INLINE.findall(said.line.rest))):
            raise JodemError(
                f"{self._where(said.line)}: two speakers on one line. Give each message its own."
            )

    def _end_of_message(self, gap: list[Line]) -> int:
        """Return how many of the lines between two speakers' lines belong to the first."""
        end = next((at for at, line in enumerate(gap) if self._is_heading(line)), len(gap))
        while end and (not gap[end - 1].text or gap[end - 1].is_divider):
            end -= 1
        return end

    def _is_heading(self, line: Line) -> bool:
        # Under a heading "1.", a line that begins "2. " or "10" may still be part of a message.
        is_bare = line.text.rstrip(".):").lstrip("# ").isdigit() and not line.text.isdigit()
        return line.numbered in self.headings and bool(line.numbered or is_bare)

    def _where(self, line: Line) -> str:
        return f"{self.name}, line {line.number}"

    def _unknown(self, line: Line) -> JodemError:
        return JodemError(
            f"{self._where(line)}: {unknown_speaker(line.label)}. "
            "If it is part of a message, join it to the line above."
        )

    def _no_speaker(self, line: Line) -> JodemError:
        if line.has_name and line.rest and not line.is_detail:
            return self._unknown(line)
        return JodemError(
            f"{self._where(line)}: no speaker. Begin the line with 'User:' or 'System:', or a "
            "heading with '# ', or give JSON, JSON Lines or CSV."
        )

    def _too_long(self, line: Line) -> JodemError:
        return JodemError(
            f"{self._where(line)}: the text from here to the next speaker is over the limit of "
            f"{MAX_UTTERANCE:,} characters. Shorten it."
        )
