"""The `text` kind: a code, an address or any other words, kept just as they were typed."""

import re
import string
from random import Random

from jodem_dst.core.values import numbers
from jodem_dst.core.values.base import NO_CONTEXT, Context, Sample, ValueKind
from jodem_dst.core.values.words import made_up_word

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_EMAIL_SLOT = re.compile(r"e-?mail(?:[ _-]?address)?$", re.IGNORECASE)
_AT = re.compile(r"@|\bat\b", re.IGNORECASE)
_HOSTS = "gmail.com outlook.com yahoo.com icloud.com hotmail.co.uk example.org".split()


class Texts(ValueKind):
    """Keeps what was typed, with its case. A span inside an e-mail address takes all of it."""

    def __init__(self, name: str = "") -> None:
        """`name` is the slot's. One that ends in "email" takes nothing but an e-mail address."""
        self._is_email = bool(_EMAIL_SLOT.search(name))
        self.takes = "an e-mail address" if self._is_email else "some text"

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        text = numbers.widen(text, context, _EMAIL)[0].strip()
        if self._is_email and not _AT.search(text):
            return None
        return text if any(map(str.isalnum, text)) else None

    def sample(self, like: str, rng: Random) -> Sample | None:
        if _EMAIL.fullmatch(like):
            name = rng.choice((".", "_", "")).join(
                made_up_word(rng) for _ in range(rng.randint(1, 2))
            )
            host = rng.choice(
                (*_HOSTS, *(made_up_word(rng) + end for end in (".com", ".net", ".io")))
            )
            typed = f"{name}{rng.choice(('', '', rng.randrange(100)))}@{host}"
        elif any(map(str.isdigit, like)) or re.fullmatch("[A-Z]{4,10}", like):
            typed = re.sub(r"[A-Za-z0-9]+", lambda match: _reshuffle(match[0], rng), like)
        else:
            return None
        return typed, typed

    @classmethod
    def recognises(cls, label: str) -> bool:
        return bool(_EMAIL.fullmatch(label)) or (len(label) > 3 and any(map(str.isdigit, label)))


def _reshuffle(word: str, rng: Random) -> str:
    """Draw a code with the same pattern of letters and digits. Ordinary words stay."""
    if word.isalpha() and not word.isupper():
        return word
    if re.fullmatch(r"\d+(?:st|nd|rd|th)", word):
        return numbers.ordinal(rng.randint(1, 30))
    alphabets = string.digits, string.ascii_uppercase, string.ascii_lowercase
    drawn = "".join(rng.choice(next(a for a in alphabets if letter in a)) for letter in word)
    if word[0].isdigit():
        return ("0" if word[0] == "0" else rng.choice("123456789")) + drawn[1:]
    return drawn
