"""Names that are in no database. Training and the probe draw from sets that do not meet."""

import zlib
from collections.abc import Sequence
from random import Random

_ONSETS = "b br c ch cl d dr f fl g gr h j k l m n p pl r s sh st t th tr v w z".split()
_VOWELS = "a e i o u a e o ea ou ai".split()
_CODAS = ["", "", "", *"n r l s m ck nd th x".split()]


def is_held_out(name: str) -> bool:
    """Say whether a name belongs to the probe's half of all names."""
    return zlib.crc32(name.encode()) % 2 == 0


def made_up_name(like: str, rng: Random, *, held_out: bool, words: Sequence[str] = ()) -> str:
    """Invent a name of about the shape of `like`, from syllables and any real `words`."""
    model = like.split()
    while True:
        count = rng.choice((1, 1, 1, 2)) if len(model) == 1 else rng.choice((1, 1, 2, 2, 3))
        parts = [
            rng.choice(words) if words and rng.random() < 0.65 else _word(rng) for _ in range(count)
        ]
        if len(model) > 1 and count < 3 and rng.random() < 0.5:
            parts.append(model[-1])
        name = " ".join(parts)
        if is_held_out(name) == held_out:
            return name


def _word(rng: Random) -> str:
    syllables = (rng.choice(_ONSETS) + rng.choice(_VOWELS) for _ in range(rng.choice((2, 2, 3))))
    return "".join(syllables) + rng.choice(_CODAS)
