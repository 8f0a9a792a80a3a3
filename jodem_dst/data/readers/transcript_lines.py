"""One line of a transcript: a speaker's, a heading, a rule or plain text."""

import re
from dataclasses import dataclass

from jodem_dst.core.values.numbers import SPOKEN
from jodem_dst.data.readers.speakers import USUAL, words_of

_TIME = r"(?>\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[ap]\.?m\b\.?)?(?:z\b|\s?utc\b|[+-]\d\d:?\d\d)?)"
_ASIDE = r"\([^()]*\)|\[[^\[\]]*\]"
_LABELLED = re.compile(
    rf"""
    (?: (?:(?:{_ASIDE})[\s:]*)++ | [^:]{{0,40}}?{_TIME} | \d[\d./-]*+ )??   # a time or a number
    [\W_]*+
    (?!\d+\.\s) (?P<label>\w[^:：()\[\]]{{0,59}}?)
    [\s*_\]>]*+ (?:(?:{_ASIDE}|{_TIME})[\s*_]*+)*+
    (?!(?<=\d):\d) [:：] (?!//) (?:(?:\*\*|__)(?!\S))?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST_PREFIX = 160
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_BULLET = re.compile(r"(?:[-*+•]|\d+[.)])\s")
_RULE = re.compile(r"(?:[-=*_~#—─] ?){3,}")
_DECORATED = re.compile(r"#{1,6} \S.*|[-=*#~]{3,} ?\w.*[-=*#~]{3}")
_NUMBERED = re.compile(
    r"[\W_]*+(?P<noun>dialog(?:ue)?|conversation|[a-z]*+(?: (?!id\b)[a-z]++)??)"
    rf"(?:[ _]id\W+\S+|\W*[\w-]*\d[\w-]*| {SPOKEN})(?:\W*|\s*[(:–—-].*)",
    re.IGNORECASE,
)
_CHAT = "(?:chat|conversation|dialog(?:ue)?|transcript)"
_EDGE = re.compile(
    rf"[\W\d]*+(?:(?:(?:end|start) of|new) (?:the )?{_CHAT}|{_CHAT} (?:ended|started|closed))\W*",
    re.IGNORECASE,
)
_STAMP = re.compile(rf"[\[(]?(?:\d+[./-]\d+[./-]\d+[T, ]+)?{_TIME}[\])]?", re.IGNORECASE)
_MISTYPED = re.compile(
    rf"(?:{_STAMP.pattern})?[\W_]*+(?P<name>\w+(?: \w+)?)(?:\s*[>\];|\t]|\s[-–—]\s|\*\*|$)",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[.?!…](?:\W|$)|[。？！]")
_DETAILS = {"date", "time", "id", "started", "exported", "title", "subject", "topic", "channel"}
_DETAILS |= {"log", "export", "example", "sample", "scenario", "transcript"}


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    label: str = ""
    """The words before a colon, which may name a speaker."""
    rest: str = ""

    @classmethod
    def parse(cls, number: int, line: str) -> "Line":
        text = _COLOUR.sub("", line).strip()
        has_colon = ":" in text or "：" in text
        if has_colon and (match := _LABELLED.match(text[:_LONGEST_PREFIX])):
            return cls(number, text, match["label"], text[match.end() :].strip())
        return cls(number, text)

    @property
    def has_bullet(self) -> bool:
        return bool(_BULLET.match(self.text))

    @property
    def is_divider(self) -> bool:
        """Whether this is a rule or a marked heading. A reply may hold those too."""
        text = self.text[:_LONGEST_PREFIX]
        is_heading = _DECORATED.fullmatch(text) and not self.has_name
        return bool(_RULE.fullmatch(text.removesuffix(" ")) or is_heading or _EDGE.fullmatch(text))

    @property
    def numbered(self) -> str | None:
        """In a line such as "Example 2", the noun, in lower case."""
        match = None if self.has_stamp else _NUMBERED.fullmatch(self.text[:_LONGEST_PREFIX])
        return match["noun"].lower() if match else None

    @property
    def may_be_title(self) -> bool:
        """Whether this is like "Example 1: pizza", and not "Speaker 1: pizza" or "Date: 3/4"."""
        is_numbered = any(word == "id" or word.isdigit() for word in words_of(self.label))
        return not self.rest or (self.is_detail and is_numbered)

    @property
    def has_stamp(self) -> bool:
        return bool(_STAMP.match(self.text))

    @property
    def is_stamp(self) -> bool:
        return bool(_STAMP.fullmatch(self.text))

    @property
    def marked_name(self) -> str:
        """The words that something other than a colon sets apart, as in "[Bot] Hello"."""
        match = _MISTYPED.match(self.text[:_LONGEST_PREFIX])
        return match["name"] if match else ""

    @property
    def is_prose(self) -> bool:
        """Whether this could not be a title."""
        is_sentence = any(map(str.isalpha, self.text)) and bool(_SENTENCE.search(self.text))
        return self.has_bullet or is_sentence or len(self.text.split()) > 8

    @property
    def has_name(self) -> bool:
        """Whether the label looks like somebody's name, and not like the start of a sentence."""
        words = self.label.split()
        if not 0 < len(words) <= 5:
            return False
        is_titled = not (words[0][0].islower() or words[-1][0].islower())
        return len(words) <= 2 or is_titled or USUAL.side(words[-1]) is not None

    @property
    def is_detail(self) -> bool:
        """Whether this is like "Date: Monday", which may stand above a dialogue."""
        return not _DETAILS.isdisjoint(words_of(self.label))
