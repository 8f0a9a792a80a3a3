"""What a number counts: people, stars, rooms, a length of time or money."""

import re

from jodem_dst.core.values import durations
from jodem_dst.core.values.base import Context
from jodem_dst.core.values.calendars import MONTH

_THINGS = {
    "person": "people|persons?|ppl|pax|guests?|adults?|child(?:ren)?|kids?|passengers?|diners?"
    "|travell?ers?|attendees?",
    "star": "stars?",
    "room": "(?:bed)?rooms?",
    "percent": "percent(?:age)?|pct",
}
CURRENCIES = {
    "USD": r"us ?\$|\$|(?:u\.?s\.? |american |united states )?dollars?|bucks?",
    "GBP": r"£|(?:british )?pounds?(?: sterling)?|quid|sterling",
    "EUR": r"€|euros?",
    "INR": r"₹|rs\.?|(?:indian )?rupees?",
    "JPY": r"¥|(?:japanese )?yen",
    "CAD": r"ca?\$|canadian dollars?",
    "AUD": r"au?\$|(?:australian|aussie) dollars?",
    "NZD": r"nz\$|new zealand dollars?",
    "SGD": r"s\$|singapore dollars?",
    "HKD": r"hk\$|hong kong dollars?",
    "CHF": r"(?:swiss )?francs?",
    "CNY": r"yuan|rmb|renminbi",
    "KRW": r"₩|(?:korean )?won",
    "BRL": r"r\$|reais",
    "MXN": r"mexican pesos?",
    "ZAR": r"rand|r(?=\d)",
    "NGN": r"₦|naira",
    "AED": r"dirhams?",
    "PLN": r"zł|zlotys?",
    "THB": r"฿|baht",
    "RUB": r"₽|(?:russian )?ro?ubles?",
    "ILS": r"₪|shekels?",
    "PHP": r"₱|philippine pesos?",
    "MYR": r"ringgits?",
    "IDR": r"rupiahs?",
    "VND": r"₫|vietnamese dong",
    "SAR": r"saudi riyals?",
    "EGP": r"egyptian pounds?",
    "CZK": r"kč|czech (?:crowns?|korun[ay])",
    "SEK": r"swedish kron(?:a|or)",
    "NOK": r"norwegian kroner?",
    "DKK": r"danish kroner?",
}
"""The ways to type each currency, besides its code."""
CURRENCY = "|".join(f"{typed}|{code.lower()}" for code, typed in reversed(CURRENCIES.items()))
_PRICE_BEFORE = re.compile(rf"(?:[$£€₹¥]|\b(?:usd|gbp|eur|rs\.?|{MONTH})) ?$")
_PRICE_AFTER = re.compile(rf" ?(?:{CURRENCY}|%|percent|pence|cents?)(?![a-z'])|(?: of)? {MONTH}")


def unit_of(word: str) -> str | None:
    """Return the unit that `word` names, if it is one that is told apart from others."""
    thing = next((name for name, typed in _THINGS.items() if re.fullmatch(typed, word)), None)
    return thing or (durations.unit_of(word) if len(word) > 1 else None)


def following(context: Context) -> str:
    """Return the unit that is typed just after a span, with its space, or else nothing."""
    match = re.match(r"[ -]([a-z]+)", context.after[:20].lower())
    return match[0] if match and unit_of(match[1]) else ""


def is_price_or_date(context: Context) -> bool:
    """Say whether a currency or a month stands right beside a number."""
    before, after = context.before[-12:].lower(), context.after[:24].lower()
    # "May" is a verb too, and a number after a date is not part of it.
    is_month_free = not re.search(rf"(?:\d(?:st|nd|rd|th)?(?: of)? {MONTH}|may) $", before)
    is_led = is_month_free and _PRICE_BEFORE.search(before)
    return bool(is_led or (_PRICE_AFTER.match(after) and not re.match(r" may [a-z]", after)))


def has_price(text: str) -> bool:
    """Say whether `text`, whose numbers are in digits, holds a sum of money."""
    return bool(re.search(rf"[$£€₹¥] ?\d|\d ?(?:{CURRENCY})(?![a-z])|\b(?:tenner|fiver)\b", text))


def implied(name: str, description: str) -> str | None:
    """Return the unit that a slot's name or description gives away, as in `duration_mins`."""
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    words = words[: words.index("per")] if "per" in words else words
    if words and (unit := unit_of(words[-1])):
        return unit
    if re.search(r"%|\bper ?cent", description.lower()):
        return "percent"
    said = re.findall(r"\b(?:in|many|number of) (?:\w+ )??(\w+s|people)\b", description.lower())
    found = (unit_of(word) for word in (*said, *words, *description.lower().split()[:1]))
    length = next((unit for unit in found if unit in durations.UNITS), None)
    return length or ("night" if words[-1:] == ["stay"] else None)
