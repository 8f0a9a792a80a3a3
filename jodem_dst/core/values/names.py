"""The `name` and `list` kinds: any words, of which some values may be known."""

from random import Random

from jodem_dst.core.values.base import NO_CONTEXT, Context, Range, Sample, ValueKind
from jodem_dst.core.values.lexicon import Lexicon
from jodem_dst.core.values.words import EDGE_PUNCTUATION, form_of, made_up_word, without_overlaps


class Names(ValueKind):
    """Gives a known name its own spelling, and keeps a new one in lower case.

    With `snap`, a slip of the fingers gives the known name too.
    """

    takes = "a name"

    def __init__(self, lexicon: Lexicon, *, snap: bool = False) -> None:
        self._lexicon, self._snap = lexicon, snap

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        if known := self._lexicon.look_up(text):
            return known
        if not form_of(text) or self._lexicon.is_generic(text):
            return None
        snapped = self._lexicon.mend(text) if self._snap and context.snap else None
        return snapped or " ".join(text.lower().split()).strip(EDGE_PUNCTUATION + " ")

    def find(self, text: str, value: str) -> list[Range]:
        return without_overlaps([*self._lexicon.find(text, value), *super().find(text, value)])

    def sample(self, like: str, rng: Random) -> Sample | None:
        if self._lexicon.values:
            typed = rng.choice(self._lexicon.values)
        elif words := like.split():
            # A title such as "dr", or a last word such as "hotel", keeps its place.
            words[int(len(words) > 1 and len(words[0]) <= 3)] = made_up_word(rng)
            typed = " ".join(words)
        else:
            return None
        value = self.normalise(typed)
        return (rng.choice((typed, typed.title())), value) if value else None

    @classmethod
    def recognises(cls, label: str) -> bool:
        return True

    def similar(self, text: str) -> list[str]:
        return [] if self._lexicon.look_up(text) else self._lexicon.similar(text)

    def is_same(self, one: str, other: str) -> bool:
        return _core(one) == _core(other)


class Lists(Names):
    """Reads one item at a time, as a name. `apply` adds items to the list and takes them away."""

    takes = "a list of items"

    def is_same(self, one: str, other: str) -> bool:
        return _core(one).removesuffix("s") == _core(other).removesuffix("s")


def _core(name: str) -> str:
    form = form_of(name)
    is_led = len(form) > 1 and form[0] in ("a", "an", "some", "my")
    return "".join(form[is_led:]) + "".join(sign for sign in name if sign in "+#")
