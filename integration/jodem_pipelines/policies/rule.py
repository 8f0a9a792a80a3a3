"""ConvLab's rule bot, which still speaks ConvLab-2, behind an adapter."""

from typing import Any

from convlab.policy.policy import Policy
from convlab.policy.rule.multiwoz.rule_based_multiwoz_bot import RuleBasedMultiwozBot

from jodem_dst.data.multiwoz.act_names import legacy_act, unified_slot
from jodem_pipelines.compat import Act, field_name

_BOOKABLE = ("hotel", "restaurant", "train")


class RuleBot(Policy):
    """A system policy over unified states and acts."""

    def __init__(self) -> None:
        self._bot = RuleBasedMultiwozBot()
        self.info_dict: dict[str, Any] = {}

    def init_session(self) -> None:
        self._bot.init_session()

    def predict(self, state: dict[str, Any]) -> list[Act]:
        # On hearing that no booking is wanted, the bot would repeat its offer for ever.
        heard = [act for act in state["user_action"] if act[2].lower() != "notbook"]
        if ["greet", "general", "", ""] in heard:  # A bare domain beside a greeting is a guess.
            heard = [act for act in heard if act[2] or act[1] == "general"]
        legacy_state = {
            "belief_state": _legacy_belief(state["belief_state"]),
            "request_state": {},
            "user_action": [_legacy(act) for act in heard],
        }
        acts = []
        for intent, domain, slot, value in self._bot.predict(legacy_state):
            if domain == "Booking":
                booked = _booked_domain(heard, state["belief_state"])
                acts += [["book", booked, "", ""], ["inform", booked, "ref", value]]
            elif (unified := unified_slot(domain, slot)) is not None:
                said = "" if not unified or intent == "Request" else str(value)
                acts.append([intent.lower(), domain.lower(), unified, said])
        return acts


def _legacy(act: Act) -> Act:
    name, pair = legacy_act(*act)
    domain, intent = name.split("-")
    return [intent, domain, *pair]


def _legacy_belief(belief: dict[str, dict[str, str]]) -> dict[str, Any]:
    domains: dict[str, dict[str, str]] = {"police": {}, **belief}
    return {
        domain: {
            "semi": {field_name(s): v for s, v in slots.items() if not s.startswith("book ")},
            "book": {s.removeprefix("book "): v for s, v in slots.items() if s.startswith("book ")},
        }
        for domain, slots in domains.items()
    }


def _booked_domain(heard: list[Act], belief: dict[str, dict[str, str]]) -> str:
    """The bot's booking act names no domain. It is the one whose details set the booking off."""
    triggers = [d for _, d, slot, _ in heard if slot.startswith("book ") or slot == "duration"]
    filled = [d for d in _BOOKABLE if belief[d]["book people"]]
    return next(
        (d for d in (*triggers, *(act[1] for act in heard), *filled) if d in _BOOKABLE), "train"
    )
