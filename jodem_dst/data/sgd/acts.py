"""SGD's user acts, as far as they agree with ours."""

import re
from collections.abc import Collection

_CUES = {
    "yes": r"^\W*(yes|yeah?|yep|yup|sure|ok|okay|alright|all right|right|correct|fine|good|great"
    r"|perfect|cool|nice|awesome|excellent|of course|please do|(that|it|this)\b|sounds)",
    "no": r"^\W*(no|nope|nah|not)\b",
    "another": r"\b(other|another|else|different|alternat)",
    "thank": r"\b(thank|thx|thanx|appreciat|grateful|cheers)",
    "bye": r"\b(that|this|it)\W*(s|ll|is|was|will|would|should)?( be| do)? (all|it|everything)\b"
    r"|bye|\b(nothing|anything) (else|more)|\ball (i|set|for)\b|\b(good|nice|great) (day|night)",
}


def user_acts(names: Collection[str], text: str) -> dict[str, bool]:
    """Return the acts that a turn's labels settle.

    SGD's labels are the plan that a person put into words, so the words can say more or less: a
    `THANK_YOU` may be "No, that's it", and an `INFORM` may start with "Yes". Where plan and words
    may disagree, the act is left unlabelled.
    """
    if not names:
        return {}
    said = {act: bool(re.search(cue, text, re.IGNORECASE)) for act, cue in _CUES.items()}
    informs = "INFORM" in names or "INFORM_INTENT" in names
    acts = {act: False for act in _CUES if not said[act]}
    for name, act, is_sure in (
        ("SELECT", "yes", said["yes"] and not informs),
        ("AFFIRM", "yes", not informs or said["yes"]),
        ("AFFIRM_INTENT", "yes", True),
        ("NEGATE", "no", not informs or said["no"]),
        ("NEGATE_INTENT", "no", True),
        ("REQUEST_ALTS", "another", not informs or said["another"]),
        ("THANK_YOU", "thank", said["thank"]),
        ("GOODBYE", "bye", said["bye"]),
    ):
        if name in names and is_sure:
            acts[act] = True
        elif name in names and not acts.get(act):
            acts.pop(act, None)
    return acts
