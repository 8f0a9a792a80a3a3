"""Values that are words: closed sets, and open names of which some are known."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from jodem_dst.core.values.words import WORD, Form, fold, form_of, longest_first, without_overlaps

LONGEST_NAME = 10
"""In words."""
EDGE_PUNCTUATION = " .,;:!?\"'“”‘’()[]-"


class Lexicon:
    """Snaps text to a known value. An open lexicon keeps any other text, in lower case."""

    def __init__(self, *, closed: bool) -> None:
        self._closed = closed
        self._known: dict[str, tuple[str, Form]] = {}
        self._with_generic: dict[str, str] = {}
        self._generic: set[str] = set()
        self._spellings: dict[str, list[str]] = {}

    def add(self, value: str, forms: list[Form], generic: Iterable[str]) -> None:
        """Make a value known. Its first form is its own, and wins over another value's alias."""
        extras = ["".join(form_of(word)) for word in generic]
        self._generic.update(extras)
        for index, form in enumerate(forms):
            joined = "".join(form)
            if index == 0 or joined not in self._known:
                self._known[joined] = value, form
            self._spellings.setdefault(value, []).append(joined)
            for extra in extras:
                self._with_generic[joined + extra] = self._with_generic[extra + joined] = value

    @cached_property
    def _candidates(self) -> list[str]:
        return list(self._known)

    def normalise(self, text: str) -> str | None:
        form = form_of(text)
        joined = "".join(form)
        if not joined:
            return None
        if joined in self._known:
            return self._known[joined][0]
        if any(_is_form_of(joined, word) for word in self._generic):
            return None
        value = self._with_generic.get(joined) or self._misspelt(form, joined)
        if not value and "".join(form[-1:]) in self._generic and len(form) > 1:
            value = self._misspelt(form[:-1], "".join(form[:-1]))
        if value or self._closed:
            return value
        return " ".join(text.lower().split()).strip(EDGE_PUNCTUATION)

    def find(self, text: str, value: str) -> list[tuple[int, int]]:
        phrases = _phrases(text)
        own = "".join(form_of(value))
        spellings = self._spellings.get(value, [own])
        found = longest_first(r for spelling in spellings for r in phrases.get(spelling, ()))
        if value in self._spellings:
            near = process.extract(own, list(phrases), scorer=OSA.distance, score_cutoff=2)
            found += [r for phrase, distance, _ in near if distance for r in phrases[phrase]]
            found = [(s, e) for s, e in found if self.normalise(text[s:e]) == value]
        return without_overlaps(found)

    def _misspelt(self, form: Form, joined: str) -> str | None:
        """Forgive a slip of the fingers, but not so much that a new name becomes a known one."""
        near = process.extract(joined, self._candidates, scorer=OSA.distance, score_cutoff=2)
        slips = [
            (distance, self._known[known][0])
            for known, distance, _ in near
            if self._is_slip(form, self._known[known][1], distance)
        ]
        nearest = {value for distance, value in slips if distance == slips[0][0]}
        return nearest.pop() if len(nearest) == 1 else None

    def _is_slip(self, typed: Form, known: Form, distance: float) -> bool:
        joined, target = "".join(typed), "".join(known)
        if any(map(str.isdigit, joined + target)):
            return False
        if distance == 1:
            is_swap = sorted(joined) == sorted(target)
            return len(target) >= 5 or is_swap or (self._closed and len(target) == 4)
        if len(target) < (8 if self._closed else 11):
            return False
        return len(typed) != len(known) or all(
            OSA.distance(a, b) <= (2 if len(b) >= 8 else 1)
            for a, b in zip(typed, known, strict=True)
        )


def _is_form_of(typed: str, word: str) -> bool:
    """Say whether `typed` is `word`, its plural or, if the word is long, a slip for it."""
    return typed.removesuffix("s") == word or OSA.distance(typed, word) <= (len(word) >= 8)


@lru_cache(maxsize=128)
def _phrases(text: str) -> dict[str, list[tuple[int, int]]]:
    """Index the runs of words in `text` by their folded letters."""
    words = [(word, m.start(), m.end()) for m in WORD.finditer(text) if (word := fold(m[0]))]
    phrases: dict[str, list[tuple[int, int]]] = {}
    for first, (_, start, _) in enumerate(words):
        joined = ""
        for word, _, end in words[first : first + LONGEST_NAME]:
            joined += word
            phrases.setdefault(joined, []).append((start, end))
    return phrases
