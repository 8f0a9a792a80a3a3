"""Keyword rules for what a MultiWOZ utterance asks about. They label training data, and screen
the wording of the `human` user. The tracker never uses them."""

import re

DOMAINS = {
    domain: re.compile(rf"\b({pattern})", re.IGNORECASE)
    for domain, pattern in {
        "taxi": r"taxi|cab\b|ride\b",
        "train": r"trains?\b|tr\d{4}",
        "hotel": r"hotel|guest ?house|(place|somewhere) to stay|lodging|accom+odation|rooms?\b",
        "restaurant": r"rest[a-z]*r[a-z]*nt|eat\b|dine\b|dining|food\b|table\b|dinner|lunch",
        "attraction": r"attraction|museum|college|night ?club|theat[er]{2}|cinema|pool\b|park\b|"
        r"gallery|church|boat|entertainment|architecture|concert|(places?|somewhere) to (go|visit)|"
        r"(things?|something( fun)?) to do",
        "police": r"police",
        "hospital": r"hospital",
    }.items()
}
_VERB = r"get|give|tell|provide|know|have|need|like|send|include|with|what('?s| is| are)|and"
_ASK = rf"(\b({_VERB})( me| us)?\b|,)"
_ITS = r"(the|their|its|it's|that)"
_REQUESTS = {
    slot: re.compile(pattern, re.IGNORECASE)
    for slot, pattern in {
        "phone": r"phone|\btheir number|contact (number|info)",
        "postcode": r"\bpost(al)? ?code|\bzip ?code",
        "address": r"\bad+res+",
        "ref": r"\bref+er+[ae]nce\b|\bref\b|\b(confirmation|reservation|booking) (number|code|#)",
        "entrance fee": r"\b(entrance|entry|admission) (fee|cost|price)|\bthe fee\b",
        "duration": r"travel time|how long|duration",
        "train id": r"\btrain('?s)? (id|number)\b|\bthe id\b",
        "price": rf"how much|{_ASK} {_ITS} (ticket |total )?(price|cost)\b(?! range)|"
        r"(,|and) (ticket )?price\b(?! range)|\bprice(,| and)",
        "leave at": rf"{_ASK} ({_ITS} )?(exact )?departure time(?! (does|is|in))|"
        r"(what time|when) (does|will) (it|that|the train) (leave|depart)",
        "arrive by": rf"{_ASK} ({_ITS} )?(exact )?arrival time(?! (does|is|in))|"
        r"(what time|when) (does|will) (it|that|the train) arrive",
        "price range": rf"{_ASK} {_ITS} price range(?! (does|is|of|to|should))|what price range",
        "area": rf"{_ASK} {_ITS} area\b(?! (does|is|to|should))|wh(at|ich) (area|part of town)",
        "type": r"\b(car|attraction|hotel) type|(what|the) (type|kind) of (car|attraction|hotel)",
        "food": r"\b(the|their) food type|what (type|kind) of food",
        "stars": r"how many stars|what is (the|their|its) star",
        "parking": r"\b(do(es)? (they|it|that)|if (they|it)) (have|has|offers?)[^.?]* parking",
        "internet": r"\b(do(es)? (they|it|that)|if (they|it)) (have|has|offers?)[^.?]* "
        r"(wi-?fi|internet)",
    }.items()
}
THANKS = re.compile(r"\bthank", re.IGNORECASE)
BYE = re.compile(r"\b(good ?-?)?bye\b", re.IGNORECASE)


def domains_named(text: str) -> list[str]:
    return [domain for domain, pattern in DOMAINS.items() if pattern.search(text)]


def slots_asked(text: str) -> list[str]:
    return [slot for slot, pattern in _REQUESTS.items() if pattern.search(text)]
