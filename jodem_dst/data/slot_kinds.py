"""A slot's kind, for schema formats that do not state one."""

import re

from jodem_dst.core.schema import Kind

# The first that matches wins.
_CUES: list[tuple[Kind, str]] = [
    ("count", "number of|num|how many"),
    ("text", "phone|address|postcode|zip|e ?mail|url|ref|reference|id|code|(?<=. )number$"),
    ("name", "name|title|city|location|airport|station|destination|type|category|genre"),
    ("time", "time|booktime|leaveat|arriveby"),
    ("date", "date|day|birthday|dob"),
    ("amount", "amount|price|cost|fare|fee|balance|budget|rent|rating|how much"),
    ("count", "count|quantity|length|age|people|guests|nights|party size"),
]


def guess_kind(*texts: str, default: Kind = "name") -> Kind:
    """Return the kind that the first telling text suggests: a name, say, then a description."""
    for text in texts:
        words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", text).lower().strip()
        for kind, cue in _CUES:
            if re.search(rf"\b({cue})\b", words):
                return kind
    return default
