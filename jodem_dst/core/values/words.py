"""Words as they are compared: without case, accents, punctuation or "the"."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from random import Random

WORD = re.compile(r"[^\W_]+(?:['’`][^\W_]+)*|&")
EDGE_PUNCTUATION = " .,;:!?\"'“”‘’()[]-"
Form = tuple[str, ...]
"""The folded words of one way to write a value."""


@lru_cache(maxsize=2**15)
def fold(word: str) -> str:
    """Reduce one word to its letters and digits."""
    plain = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.casefold())))
    return "and" if word == "&" else "" if plain == "the" else plain


def form_of(text: str) -> Form:
    """Fold each word of `text`."""
    return tuple(filter(None, map(fold, WORD.findall(text))))


def forms_of(names: Iterable[str], spellings: Iterable[list[str]]) -> list[Form]:
    """Return the forms of `names`, then those that interchangeable spellings give."""
    padded = [f" {' '.join(form_of(name))} " for name in names]
    for group in spellings:
        padded += [
            name.replace(f" {old} ", f" {new} ")
            for name in padded
            for old in group
            if f" {old} " in name
            for new in group
        ]
    return [tuple(name.split()) for name in dict.fromkeys(padded) if name.strip()]


def made_up_word(rng: Random) -> str:
    """Make up a word that can be pronounced."""
    onsets, vowels = "b br c ch d f g h j k l m n p r s sh st t v w z".split(), "aaeeiioou"
    syllables = (rng.choice(onsets) + rng.choice(vowels) for _ in range(rng.randint(2, 3)))
    return "".join(syllables) + rng.choice(("", "", "n", "r", "l", "s", "tt", "ck"))


def longest_first(ranges: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Sort character ranges by falling length."""
    return sorted(ranges, key=lambda r: (r[0] - r[1], r[0]))


def without_overlaps(ranges: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Keep each range that touches none kept before it, and return them in reading order."""
    kept: list[tuple[int, int]] = []
    for start, end in ranges:
        if all(end <= s or e <= start for s, e in kept):
            kept.append((start, end))
    return sorted(kept)
