"""Asking about a change that the tracker is not sure of."""

from jodem_demo.bots.base import Heard
from jodem_dst.core.records import Record
from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, Change, Key, Value, as_text

_SURE = 0.5
"""Below this confidence, a value may not replace another unasked."""
_RIVAL = 0.4
"""An alternative is worth a question if it has this share of the chosen value's confidence."""


class Doubt(Record):
    """A question about one slot, and what the slot holds after each answer."""

    key: Key
    if_yes: Value
    if_no: Value | None

    @property
    def question(self) -> str:
        slot = self.key[1].removeprefix("book ").replace("_", " ")
        if self.if_yes == DONTCARE:
            return f'Did you mean that anything will do for "{slot}"?'
        return f'Did you mean {as_text(self.if_yes)} for "{slot}"?'

    def settle(self, heard: Heard) -> None:
        """Use up the turn's yes or no. A new value in the turn is itself the answer."""
        given = {(change.domain, change.slot) for change in heard.update.changes if change.new}
        is_edited = heard.state.get(self.key) not in (self.if_yes, self.if_no, None)
        if self.key not in given and not is_edited:
            if "yes" in heard.acts:
                heard.put(self.key, self.if_yes)
            elif "no" in heard.acts:
                heard.put(self.key, self.if_no)
        heard.acts -= {"yes", "no"}


def find_doubt(heard: Heard, schema: Schema) -> Doubt | None:
    """Return the turn's first doubtful change. A turn that asks something gets its answer first."""
    if heard.update.requests:
        return None
    return next(filter(None, (_doubt(change, schema) for change in heard.update.changes)), None)


def _doubt(change: Change, schema: Schema) -> Doubt | None:
    key, new = (change.domain, change.slot), change.new
    if not isinstance(new, str):
        return None
    for other, probability in change.alternatives:
        if probability < _RIVAL * change.confidence:
            break
        is_slip = schema.knows(key, other) and not schema.knows(key, new)
        # A longer or shorter cut of the same words is no other meaning.
        if is_slip or (other not in new and new not in other):
            if is_slip and new != DONTCARE:
                return Doubt(key=key, if_yes=other, if_no=new)
            return Doubt(key=key, if_yes=new, if_no=other)
    if change.old and change.confidence < _SURE:
        return Doubt(key=key, if_yes=new, if_no=change.old)
    return None
