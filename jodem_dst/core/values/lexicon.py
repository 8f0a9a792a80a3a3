"""The known values of a closed, name or list slot, and the ways in which they are typed."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from jodem_dst.core.values.slips import is_word
from jodem_dst.core.values.words import WORD, Form, fold, form_of, longest_first, without_overlaps

LONGEST_NAME = 10
"""In words."""


class Lexicon:
    """Known values, by each of their spellings."""

    def __init__(self) -> None:
        self._exact: dict[str, str] = {}
        self._known: dict[str, tuple[str, Form]] = {}
        self._with_generic: dict[str, str] = {}
        self._generic: set[str] = set()
        self._spellings: dict[str, list[str]] = {}

    def add(self, value: str, forms: list[Form], generic: Iterable[str]) -> None:
        """Make a value known. Its first form is its own, and wins over another value's alias."""
        extras = ["".join(form_of(word)) for word in generic]
        self._generic.update(extras)
        self._exact[value] = value
        self._exact.setdefault(value.lower(), value)  # Folding would make "A+" and "A-" one.
        spellings = self._spellings.setdefault(value, [])
        for index, form in enumerate(forms):
            joined = "".join(form)
            if index == 0 or joined not in self._known:
                self._known[joined] = value, form
            spellings.append(joined)
            for extra in extras:
                self._with_generic[joined + extra] = self._with_generic[extra + joined] = value

    @cached_property
    def values(self) -> list[str]:
        return list(self._spellings)

    def look_up(self, text: str) -> str | None:
        """Return the value that `text` spells, perhaps beside a generic word."""
        if exact := self._exact.get(text) or self._exact.get(text.strip().lower()):
            return exact
        joined = "".join(form_of(text))
        return self._known[joined][0] if joined in self._known else self._with_generic.get(joined)

    def is_generic(self, text: str) -> bool:
        """Say whether `text` is only a word such as "restaurant"."""
        joined = "".join(form_of(text))
        return any(_is_form_of(joined, word) for word in self._generic)

    def mend(self, text: str, *, is_closed: bool = False) -> str | None:
        """Return the one value that `text` misspells. Real words, like "horse", are no slip."""
        slips = self._slips(text, is_closed)
        nearest = [slip for slip in slips if slip.distance == slips[0].distance]
        if len({slip.value for slip in nearest}) != 1:
            return None
        strange = set(form_of(text)) - set(nearest[0].form) - self._generic
        is_plural = "".join(form_of(text)).rstrip("s") == "".join(nearest[0].form).rstrip("s")
        return nearest[0].value if is_plural or not all(map(is_word, strange)) else None

    def similar(self, text: str) -> list[str]:
        """Return the values that are a slip away from `text`, nearest first."""
        return list(dict.fromkeys(slip.value for slip in self._slips(text, is_closed=False)))

    def find(self, text: str, value: str, *, is_closed: bool = False) -> list[tuple[int, int]]:
        """Return the character ranges of `text` that spell or misspell `value`."""
        phrases = _phrases(text)
        own = "".join(form_of(value))
        spellings = self._spellings.get(value, [own])
        found = longest_first(r for spelling in spellings for r in phrases.get(spelling, ()))
        if value in self._spellings:
            near = process.extract(own, list(phrases), scorer=OSA.distance, score_cutoff=2)
            found += [r for phrase, distance, _ in near if distance for r in phrases[phrase]]
            found = [
                (start, end)
                for start, end in found
                if self._could_give(text[start:end], value, is_closed)
            ]
        return without_overlaps(found)

    def _could_give(self, text: str, value: str, is_closed: bool) -> bool:
        if known := self.look_up(text):
            return known == value
        # Only this value is compared, so that the cost does not grow with the lexicon.
        typed, own = form_of(text), form_of(value)
        if self.is_generic(text) or not _is_slip(typed, own, is_closed):
            return False
        return not is_closed or self.mend(text, is_closed=True) == value

    @cached_property
    def _candidates(self) -> list[str]:
        return [joined for joined in self._known if not any(map(str.isdigit, joined))]

    def _slips(self, text: str, is_closed: bool) -> list["_Slip"]:
        form = form_of(text)
        is_padded = len(form) > 1 and form[-1] in self._generic
        for typed in (form, form[:-1]) if is_padded else (form,):
            near = process.extract(
                "".join(typed), self._candidates, scorer=OSA.distance, score_cutoff=2
            )
            slips = [_Slip(distance, *self._known[joined]) for joined, distance, _ in near]
            if slips := [slip for slip in slips if _is_slip(typed, slip.form, is_closed)]:
                return slips
        return []


class _Slip(NamedTuple):
    distance: float
    value: str
    form: Form


def _is_slip(typed: Form, known: Form, is_closed: bool) -> bool:
    """Allow one wrong letter, or two in a long name."""
    joined, target = "".join(typed), "".join(known)
    distance = OSA.distance(joined, target)
    if distance > 2 or any(map(str.isdigit, joined + target)):
        return False
    if distance == 1:
        is_swap = sorted(joined) == sorted(target)
        return len(target) >= 5 or is_swap or (is_closed and len(target) == 4)
    if len(target) < (8 if is_closed else 11):
        return False
    return len(typed) != len(known) or all(
        OSA.distance(a, b) <= (2 if len(b) >= 8 else 1) for a, b in zip(typed, known, strict=True)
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
