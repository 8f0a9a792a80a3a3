"""The `amount` kind: money such as `1250.50 USD`, a measure such as `62 kg`, or a number."""

import re
from decimal import Decimal
from random import Random
from typing import NamedTuple

from jodem_dst.core.values import arithmetic, numbers, units
from jodem_dst.core.values.base import (
    LONGEST_SPAN,
    NO_CONTEXT,
    UNBOUNDED,
    Bounds,
    Context,
    Range,
    Sample,
    ValueKind,
)
from jodem_dst.core.values.calendars import MONTH, TOMORROW, WEEKDAY
from jodem_dst.core.values.numbers import NUMBER
from jodem_dst.core.values.slips import fix_typos
from jodem_dst.core.values.units import CURRENCIES, CURRENCY
from jodem_dst.core.values.words import without_overlaps

_SCALES = {"k": 3, "grand": 3, "lakh": 5, "lakhs": 5, "lac": 5, "mil": 6, "mn": 6, "crore": 7}
_SCALES |= {"crores": 7, "bn": 9, "trillion": 12}
_MEASURES = {
    "kg": "kgs?|kilos?|kilogram(?:me)?s?",
    "g": "g|gram(?:me)?s?",
    "lb": "lbs?",
    "l": "l|lit(?:re|er)s?",
    "km": "kms?|kilomet(?:re|er)s?",
    "m": "m|met(?:re|er)s?",
    "ft": "ft|foot|feet",
    "%": "%|per ?cent",
}
_SLANG = {"tenner": "10 quid", "fiver": "5 quid", "nothing": "0"}
_SLANG |= {"penny": "1p", "dime": "10 cents", "nickel": "5 cents"}
_VOCABULARY = [*numbers.WORDS, *"dollars dollar pounds pound euros euro rupees rupee".split()]
_HEDGES = re.compile(
    r"^(?:(?:about|around|roughly|approx(?:imately)?|exactly|just|only|maybe|say|like|nearly|almost"
    r"|under|over|below|above|up to|at (?:most|least)|(?:no |not )?(?:more|less) than|max(?:imum)?"
    r"|min(?:imum)?|for|of|make it|the|upto|within|precisely|close to|(?:a )?total of"
    r"|(?:no|not) (?:over|above|higher than))\b[ .]*|[~<>≈] ?)+"
    r"|(?: (?:only|please|max|maximum|tops|ish|or so|or (?:less|more|under)|total|in total|exactly"
    r"|thanks|thank you|pls|apiece|(?:in )?cash|worth|approx(?:imately)?|at (?:most|least)"
    r"|each|pp|pcm|pa|pw|monthly|weekly|(?:a|an|per|each|every) [a-z]+)|/ ?[a-z]+|/-|(?<=\d)\+)+$"
)
_AMOUNT = re.compile(
    rf"(?P<minus>-|minus )?(?:(?P<before>{CURRENCY}) ?)?(?P<number>{NUMBER})"
    rf" ?(?P<scale>(?:{'|'.join(_SCALES)})\b)? ?(?:(?P<after>{CURRENCY})(?![a-z]))?(?P<rest>.*)"
)
_CHANGE = re.compile(r",? ?(?:and )?(\d\d?) ?(?:p|c|¢|pence|cents?|paise)?")
_NO_MEASURE = re.compile(
    rf"\b(?:[ap] ?m|o ?'?clock|st|nd|rd|th|or|and|to|more|less|extra|later|earlier|k"
    rf"|for|at|on|of|o|the|is|now|today|tonight|{TOMORROW}|{MONTH}|{WEEKDAY})\b"
)
_FRACTION = re.compile(r"(?<![\d/.,])(?:(\d+) )?([13])/([24])(?= ?[a-z])")
_SIGNS = r"[$£€₹¥]"
_MENTION = re.compile(
    rf"(?:{_SIGNS} ?|\b(?:usd|gbp|eur|inr|rs\.?) ?)?(?x:{numbers.MENTION.pattern})"
    rf"(?: ?(?:{'|'.join(_SCALES)})\b)?(?: ?(?:{CURRENCY})(?![a-z\d]))?"
)
_TYPED = {"USD": ("$", "dollars", "bucks"), "GBP": ("£", "pounds", "quid")}
_TYPED |= {"EUR": ("€", "euros", "euro"), "INR": ("₹", "rupees", "rs")}


class _Amount(NamedTuple):
    number: Decimal
    unit: str = ""
    """A currency's code, a measure in lower case, or nothing."""

    def __str__(self) -> str:
        digits = numbers.plain(self.number)
        is_money = self.unit in CURRENCIES or (not self.unit and self.number.as_tuple()[2] == -2)
        if is_money and len(digits.partition(".")[2]) == 1:
            digits += "0"
        return f"{digits}{self.unit}" if self.unit in ("", "%") else f"{digits} {self.unit}"


class Amounts(ValueKind):
    """Reads a number with its currency or measure, or a change of the old one.

    `unit` is the slot's own currency or measure, which settles what "$" and "pounds" mean.
    """

    def __init__(self, bounds: Bounds = UNBOUNDED, unit: str | None = None) -> None:
        self._bounds = bounds
        self._unit = unit and (_currency(unit.lower()) or _measure(unit.lower()))
        self.takes = f"an amount such as 12.50 {self._unit or 'USD'}{bounds}"

    def normalise(self, text: str, context: Context = NO_CONTEXT) -> str | None:
        if len(text) > LONGEST_SPAN:
            return None
        text, context = numbers.widen(text, context, _MENTION)
        found = self._read(fix_typos(text, _VOCABULARY), context)
        return str(found) if found and found.number in self._bounds else None

    def find(self, text: str, value: str) -> list[Range]:
        lowered, found = numbers.lower(text), []
        for match in _MENTION.finditer(lowered):
            words = re.match(r"%|(?: ?[a-z]+)?", lowered[match.end() :])
            ends = match.end(), match.end() + (words.end() if words else 0)
            found += [
                (match.start(), e) for e in ends if self.normalise(text[match.start() : e]) == value
            ]
        slang = re.finditer(rf"\b(?:a )?(?:{'|'.join(_SLANG)}|grand)\b", lowered)
        found += [match.span() for match in slang if self.normalise(match[0]) == value]
        return without_overlaps([*found, *super().find(text, value)])

    def sample(self, like: str, rng: Random) -> Sample | None:
        if not (old := self._read(like, NO_CONTEXT)) or not 0 < old.number < 10**9:
            return None
        drawn = float(old.number) * 3 ** rng.uniform(-1, 1)
        has_change = old.number % 1 or (
            old.unit in CURRENCIES and drawn < 500 and rng.random() < 0.2
        )
        number = Decimal(
            f"{drawn:.2f}" if has_change else f"{max(1, round(float(f'{drawn:.2g}')))}"
        )
        forms = [str(number), str(number), f"{number:,}"]
        if (
            not has_change
            and number >= 1000
            and number % 100 == 0
            and old.unit in ("", *CURRENCIES)
        ):
            forms.append(f"{numbers.plain(number / 1000)}k")
        digits = rng.choice(forms)
        said = numbers.spell(int(number)) if not has_change and number < 10**6 else digits
        if old.unit in _TYPED:
            sign, name, slang = _TYPED[old.unit]
            forms = [sign + digits] * 4 + [f"{digits} {word}" for word in (name, slang, old.unit)]
            typed = rng.choice([*forms, f"{said} {name}"])
        else:
            typed = f"{rng.choice((digits, digits, digits, said))} {old.unit}".strip()
            typed = f"{digits}%" if old.unit == "%" else typed
        value = self.normalise(typed)
        return (typed, value) if value else None

    @classmethod
    def recognises(cls, label: str) -> bool:
        found = cls()._read(label, NO_CONTEXT) if len(label) <= LONGEST_SPAN else None
        if not found or re.match(r"0\d", label):
            return False
        return found.unit in (*CURRENCIES, *_MEASURES) or (not found.unit and "." in label)

    def _read(self, text: str, context: Context) -> _Amount | None:
        text = re.sub(r"(?<![\d.,])(\d{1,3}(?:[. ]\d{3})+|\d+),(\d\d?)(?![\d,])", _with_point, text)
        text = re.sub(
            r"(?<![\d.,])\d{1,3}(?:(?:[\s'’]\d{3})+|(?:\.\d{3}){2,})(?!\d)", _joined, text
        )
        text = re.sub(rf"^({_SIGNS})-", r"-\1", _FRACTION.sub(_as_decimal, text.lower()))
        text = re.sub(rf"({_SIGNS})(?=[a-z\d])", r"\1 ", text)
        text = _HEDGES.sub("", re.sub(r"\bhalf an? ", "0.5 ", numbers.in_digits(text)))
        if text.startswith(("minus", "-")) and not context.old:
            return self._plain(text)
        if not (step := arithmetic.step(text, context)):
            return self._plain(text)
        if context.is_repeat or not (old := self._plain((context.old or "").lower())):
            return None
        if not (size := self._plain(step.size) if step.sign else _Amount(Decimal(0))):
            return None
        if size.unit == "%" != old.unit:
            size = _Amount(round(old.number * size.number / 100, 2))
        number = step.factor * old.number + step.sign * size.number
        if (size.unit and old.unit and size.unit != old.unit) or number < 0 <= old.number:
            return None
        return _Amount(number, old.unit or size.unit)

    def _plain(self, text: str) -> _Amount | None:
        text = _SLANG.get(re.sub("^an? ", "", text), re.sub("^(?:a )?couple(?: of)? ", "2 ", text))
        text = re.sub(
            rf"^an? (?=(?:{CURRENCY}|{'|'.join([*_SCALES, *_MEASURES.values()])})\b)", "1 ", text
        )
        if not (match := _AMOUNT.fullmatch(text)) or len(match["number"]) > 18:
            return None
        number, rest = Decimal(match["number"]), match["rest"].strip()
        signs = [typed for typed in match.group("before", "after") if typed]
        codes = [self._code(typed) for typed in signs]
        if len(set(codes)) > 1 and signs[0] != "$":
            return None
        unit, scale = codes[-1] if codes else "", _SCALES.get(match["scale"], 0)
        if unit and rest in ("m", "b"):
            scale, rest = 6 if rest == "m" else 9, ""
        elif unit and not scale and re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", match["number"]):
            scale = 3  # No price has a third decimal of zero, so "1.250 €" is grouped.
        elif unit == "GBP" and rest == "p" and number % 1:
            rest = ""
        number = Decimal(numbers.plain(number.scaleb(scale))) if scale else number
        if (change := _CHANGE.fullmatch(rest)) and unit and not number % 1:
            number += Decimal(change[1]) / 100
        elif rest in ("p", "pence", "penny", "pennies", "¢", "cent", "cents") and not unit:
            number, unit = number / 100, self._code("£" if rest[0] == "p" else "$")
        elif feet := re.fullmatch(r"(?:ft|foot|feet|') ?(\d\d?) ?(?:in|inches)?", rest):
            number, unit = 12 * number + int(feet[1]), "in"
        elif stones := re.fullmatch(r"(?:st|stones?) (\d\d?) ?(?:lbs?|pounds)?", rest):
            number, unit = 14 * number + int(stones[1]), "lb"
        elif rest and (unit or not (unit := _measure(rest))):
            return None
        if unit and self._unit and (unit in CURRENCIES) != (self._unit in CURRENCIES):
            return None
        return _Amount(-number if match["minus"] else number, unit)

    def _code(self, typed: str) -> str:
        if typed in ("pound", "pounds") and self._unit and self._unit not in CURRENCIES:
            return "lb"
        is_own_dollar = self._unit in CURRENCIES and "dollar" in CURRENCIES[self._unit or ""]
        if is_own_dollar and re.fullmatch(r"\$|dollars?|bucks?", typed):
            return self._unit or ""
        return _currency(typed)


def _currency(typed: str) -> str:
    typed = "rand" if typed == "r" else typed
    found = (c for c, ways in CURRENCIES.items() if re.fullmatch(f"{ways}|{c.lower()}", typed))
    return next(found, "")


def _measure(typed: str) -> str:
    if known := next((m for m, ways in _MEASURES.items() if re.fullmatch(ways, typed)), ""):
        return known
    is_count = any(
        units.unit_of(word) in ("person", "star", "room", "night") for word in typed.split()
    )
    is_measure = re.fullmatch(r"°?[a-z]+[23]?(?: [a-z]+)?", typed) and not _NO_MEASURE.search(typed)
    return typed if is_measure and not is_count else ""


def _with_point(match: re.Match[str]) -> str:
    """Rewrite 1.250,50 as 1250.50."""
    return f"{re.sub('[. ]', '', match[1])}.{match[2]}"


def _as_decimal(match: re.Match[str]) -> str:
    """Rewrite 1 1/2 as 1.5."""
    return str(int(match[1] or 0) + Decimal(match[2]) / int(match[3]))


def _joined(match: re.Match[str]) -> str:
    return re.sub(r"\D", "", match[0])
