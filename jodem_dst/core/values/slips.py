"""Slips of the fingers. A word that is in the dictionary is never taken for one."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA


@cache
def _dictionary() -> Callable[[str], bool]:
    from spellchecker import SpellChecker  # Slow to load, and needed only after a near miss.

    return SpellChecker().__contains__


def is_word(word: str) -> bool:
    """Say whether `word` is in the English dictionary."""
    return _dictionary()(word)


def fix_typos(text: str, vocabulary: Sequence[str]) -> str:
    """Lower `text`, and mend each non-word that is one slip from just one word of `vocabulary`."""

    def nearest(match: re.Match[str]) -> str:
        word = match[0]
        if word in vocabulary:
            return word
        cutoff = 2 if len(word) >= 8 else 1
        near = process.extract(word, vocabulary, scorer=OSA.distance, score_cutoff=cutoff)
        best = [known for known, distance, _ in near if distance == near[0][1]]
        return best[0] if len(best) == 1 and not is_word(word) else word

    return re.sub("[a-z]{4,}", nearest, text.lower())
