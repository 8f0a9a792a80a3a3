"""The places that the system offered and the user took. The user's acts never name them."""

from dataclasses import dataclass, field

from jodem_dst.core.state import DONTCARE, Key, State
from jodem_dst.data.multiwoz import multiwoz_schema
from jodem_pipelines.compat import Act

_SLOTS = multiwoz_schema().slots
_OFFERING = ("inform", "recommend", "offerbook")


@dataclass
class Offers:
    """Follows one dialogue. An offer is taken unless the user's reply only goes on searching."""

    _taken: dict[str, str] = field(default_factory=dict)

    def answer(self, system: list[Act], user: list[Act]) -> None:
        """Note a system turn, and the user's reply to it."""
        names: dict[str, list[str]] = {}
        for intent, domain, slot, value in system:
            if intent in _OFFERING and slot == "name" and (domain, slot) in _SLOTS:
                names.setdefault(domain, []).append(value.lower())
        for domain, offered in names.items():
            reply = [act for act in user if act[1] == domain]
            if any(map(_is_about_the_offer, reply)) or not any(map(_is_a_constraint, reply)):
                self._taken[domain] = "|".join(dict.fromkeys(offered))

    def allowed(self, said: State) -> dict[Key, str]:
        """Return the values that a state may hold in place of those that the user `said`.

        A name that the user gave stands. A taxi to "the hotel" goes to the one that was taken.
        """
        allowed = {}
        for domain, name in self._taken.items():
            if said.get((domain, "name"), DONTCARE) == DONTCARE:
                allowed[domain, "name"] = name
            allowed |= {k: name for k, v in said.items() if (k[0], v) == ("taxi", f"the {domain}")}
        return allowed


def _is_about_the_offer(act: Act) -> bool:
    return act[0] == "request" or act[2].startswith("book ")


def _is_a_constraint(act: Act) -> bool:
    return act[0] == "inform" and (act[1], act[2]) in _SLOTS
