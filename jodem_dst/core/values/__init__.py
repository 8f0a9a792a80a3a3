"""One class for each kind of slot: from the words typed to the value that the state holds."""

from jodem_dst.core.values.amounts import Amounts
from jodem_dst.core.values.base import NO_CONTEXT, Bounds, Context, ValueKind
from jodem_dst.core.values.choices import Choices, Numbers, Weekdays
from jodem_dst.core.values.counts import Counts
from jodem_dst.core.values.dates import Dates
from jodem_dst.core.values.lexicon import Lexicon
from jodem_dst.core.values.names import Lists, Names
from jodem_dst.core.values.texts import Texts
from jodem_dst.core.values.times import Times

__all__ = [
    "NO_CONTEXT",
    "Amounts",
    "Bounds",
    "Choices",
    "Context",
    "Counts",
    "Dates",
    "Lexicon",
    "Lists",
    "Names",
    "Numbers",
    "Texts",
    "Times",
    "ValueKind",
    "Weekdays",
]
