"""The size of a party from its members: "me, my wife and our two boys"."""

import re

from jodem_dst.core.values import units

_SELF = "me|myself|i|you|yourself|him|himself|her|herself|he|she|yours truly"
_PARTNER = (
    "wife|husband|partner|girlfriend|boyfriend|spouse|missus|mrs|other half|hubby|gf|bf|fianc[eé]e?"
)
_ONE = (
    rf"{_PARTNER}|m[ou]m|mother|dad|father|nan|nana|gran|grand(?:ma|pa|ad|son|daughter)|son|daughter"
    "|sister|brother|friend|mate|colleague|niece|nephew|aunt|uncle|cousin|boss|baby|toddler|child"
    "|kid|boy|girl|man|woman|lady|adult|driver"
)
_LISTED = "me|m[ou]m|dad|nan|gran|grand(?:ma|pa|ad)"
"""Those who are often listed with no commas, and are never a part of another's name."""
_SEVERAL = {"parents": 2, "folks": 2, "twins": 2, "couple": 2, "in laws": 2, "triplets": 3}
_UNCOUNTED = re.compile(
    r"(?:(?<![siu])s|people|children|men|family|team|crew|staff|group|party|class|gang|lot|few|some"
    r"|rest|crowd|bunch|everyone|everybody|several|many|\b(?:us|them|we))$|^(?:each|however|but)\b"
)
_NO_PERSON = re.compile(r"\b(?:dogs?|cats?|pupp(?:y|ies)|pets?|high ?chairs?|luggage|bags?)$")
_OWNER = "my|our|his|her|their|your|the|an?"
_JOIN = re.compile(r" ?(?:[,+&]|\b(?:and|plus|n|along with|with|as well as)\b)+ ?")


def size(text: str) -> int | None:
    """Count the people in `text`, whose numbers are in digits. Return None unless each is clear."""
    listed = re.sub(
        rf"\b(myself|{_LISTED}) (?=my |(?:{_LISTED})\b)"
        r"|\b(adults?|kids?|child(?:ren)?|seniors?|people) (?=\d)",
        r"\1\2, ",
        text,
    )
    members = [member for member in _JOIN.split(listed) if member]
    if re.match(
        rf"(?:with|taking|bringing) (?:{_OWNER}|\d+ of my|\d+(?= (?:friend|mate)))\b", text
    ) and not re.search(r"\b(?:me|myself|i)\b", text):
        members = ["me", re.sub("^(?:taking|bringing) ", "", members[0]), *members[1:]]
    if len(members) == 1:
        is_known = re.fullmatch(
            rf"(?:(?:{_OWNER}) )?(?:\w+ )?(?:{_ONE}|{'|'.join(_SEVERAL)})", text
        )
        is_own = re.match(rf"(?:{_OWNER}|both) |twins$", text)
        is_known = is_known or re.fullmatch(rf"(?:{_OWNER}) \d+ year old", text)
        return _count(text) if (is_known and is_own) or re.fullmatch(_SELF, text) else None
    is_sum = re.search(r"plus|\+", text)
    if not is_sum and sum(member.isdigit() for member in members) > 1:
        return None  # Bare numbers in a row are ages, or choices.
    if not any(re.search(rf"\d|\b(?:{_SELF}|{_ONE})\b", member) for member in members):
        return None
    counts = [_count(member) for member in members]
    return None if None in counts else sum(filter(None, counts)) or None


def is_partner(text: str) -> bool:
    """Say whether `text` is one's other half, who makes two if one comes "with" them."""
    return bool(re.fullmatch(rf"(?:my|the) (?:{_PARTNER})", text))


def _count(member: str) -> int | None:
    if re.fullmatch(_SELF, member):
        return 1
    if any(units.unit_of(word) not in (None, "person") for word in member.split()):
        return 1 if re.fullmatch(rf"(?:{_OWNER}) \d+ year old", member) else None
    if re.match("(?:me|myself|i) ", member):
        return None  # As in "me jan pete", whose commas are left out.
    if _NO_PERSON.search(member):
        return 0
    if match := re.fullmatch(r"(?:[a-z]+ ){0,2}(\d+)((?: [a-z']+){0,4})", member):
        if re.search(r"\b(?:or|to|at|including|are|is|aged?)\b", member):
            return None
        return int(match[1]) * (2 if re.search(r"couples?$", member) else 1)
    if not re.fullmatch(r"[^\W\d]+(?:[ '][^\W\d]+){0,3}", member):
        return None
    if member.startswith(("both ", "a couple of ")):
        return 2
    several = next((n for word, n in _SEVERAL.items() if member.endswith(word)), None)
    return several or (None if _UNCOUNTED.search(member) else 1)
