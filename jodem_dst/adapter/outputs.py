"""What ConvLab's policies read of a turn: the user's acts, and how sure each value is."""

import math
from collections.abc import Iterable

from jodem_dst.core.state import Change, Key, State, Update, items_of
from jodem_dst.core.values.base import find_literally

_SURE_OF_DOMAIN = 0.9
_ALTERNATIVES = 3


def user_action(text: str, update: Update, state: State, moved: Iterable[Key]) -> list[list[str]]:
    """Return the turn's acts. They are never empty while the state is, or DDPT would raise."""
    acts = [["inform", *key, item] for key in moved for item in items_of(state.get(key))]
    acts += [["request", *key, ""] for key in update.requests]
    general = [[intent, "general", "", ""] for intent in update.intents]
    bare = ["inform", update.domain, "", ""]
    if not acts and _opens_domain(text, update, state):
        return [bare, *general]
    if acts or general or state:
        return acts + general
    # A greeting alone is too rare to be in the vectorisers' vocabulary, so it gets a guess too.
    return [["greet", "general", "", ""], bare]


def _opens_domain(text: str, update: Update, state: State) -> bool:
    """Say whether a turn brings up a domain that has no value yet, as "I need a hotel" does."""
    if "bye" in update.intents or any(domain == update.domain for domain, _ in state):
        return False
    is_sure = update.domain_probabilities[update.domain] > _SURE_OF_DOMAIN
    return bool(find_literally(text, update.domain)) or (is_sure and not update.intents)


def entropy(change: Change) -> float:
    """Return the entropy of a new value, its likeliest alternatives and "something else".

    It is a share of the most that so many outcomes can have, so it lies between 0 and 1.
    """
    doubt = 1 - change.confidence
    others = [probability for _, probability in change.alternatives[:_ALTERNATIVES]]
    if sum(others) > doubt:  # The confidence is calibrated, and the alternatives are not.
        others = [probability * doubt / sum(others) for probability in others]
    outcomes = [change.confidence, *others, doubt - sum(others)]
    return sum(-p * math.log(p) for p in outcomes if p > 0) / math.log(_ALTERNATIVES + 2)
