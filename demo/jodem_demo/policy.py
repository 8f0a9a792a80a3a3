"""What the rule bot needs before people, not simulators, can talk to it.

Alone, it books on the first detail that it hears, forgets what it has recommended, and says
goodbye to any turn that holds no act.
"""

import copy
from dataclasses import dataclass, field
from typing import Any

from jodem_dst.core.state import DONTCARE
from jodem_pipelines.compat import Act
from jodem_pipelines.database import Database
from jodem_pipelines.policies.rule import RuleBot

_PLACES = ("attraction", "hotel", "restaurant")
_ROUTES = {"taxi": ("departure", "destination"), "train": ("departure", "destination", "day")}
_TRAIN_FACTS = {"train id": "trainID", "leave at": "leaveAt", "arrive by": "arriveBy"}
_ANSWERS = {"bye": "bye", "thank": "welcome"}

Belief = dict[str, dict[str, str]]


@dataclass(frozen=True)
class Notes:
    """The policy's memory of one dialogue."""

    domain: str | None = None
    offered: tuple[str, ...] = ()
    """The places that the bot has named, the latest last."""
    references: dict[str, str] = field(default_factory=dict)


@dataclass
class Manners:
    """A ConvLab policy for one turn. `topic` gives the domain that the tracker heard, if sure."""

    bot: RuleBot
    database: Database
    notes: Notes
    topic: Any

    def predict(self, state: dict[str, Any]) -> list[Act]:
        belief = state["belief_state"]
        # `topic` stands in for the acts that name no slot.
        heard = [act for act in state["user_action"] if act[2] or act[0] in _ANSWERS]
        domains = list(dict.fromkeys(act[1] for act in heard if act[1] != "general"))
        if not domains:
            if said := [_ANSWERS[act[0]] for act in heard]:
                return [[min(said), "general", "", ""]]
            if not (domain := self.topic() or self.notes.domain):
                return [["greet", "general", "", ""]]
            domains = [domain]
        acts = [
            act
            for domain in domains
            for act in self._answer(domain, [a for a in heard if a[1] == domain], belief)
        ]
        self.notes = Notes(
            domains[-1],
            (*self.notes.offered, *(v for i, _, s, v in acts if s == "name" and i != "nooffer")),
            self.notes.references | {d: v for _, d, s, v in acts if s == "ref"},
        )
        return acts or [["reqmore", "general", "", ""]]

    def _answer(self, domain: str, heard: list[Act], belief: Belief) -> list[Act]:
        slots = belief.get(domain, {})
        asked = [act for act in heard if act[0] == "request" and act[2] != "ref"]
        wants_reference = any(act[2] == "ref" for act in heard)
        if wants_reference and len(heard) == 1 and domain in self.notes.references:
            return [["inform", domain, "ref", self.notes.references[domain]]]
        if missing := [slot for slot in _ROUTES.get(domain, ()) if not slots[slot]]:
            return [["request", domain, slot, ""] for slot in missing]
        if domain in _ROUTES and not (slots["leave at"] or slots["arrive by"]):
            return [["request", domain, "leave at", ""]]

        details = [slot for slot in slots if slot.startswith("book ")]
        has_booked = domain in self.notes.references
        is_booking = any(act[2] in details for act in heard) or (
            any(slots[slot] for slot in details) and not has_booked and not asked
        )
        if domain in _PLACES:
            belief = self._settle_place(domain, belief, is_meant=bool(asked or is_booking))
        found = self.database.query(domain, belief, 2)
        if not found:
            wanted = [(s, v) for s, v in belief[domain].items() if v not in ("", DONTCARE)]
            return [["nooffer", domain, s, v] for s, v in wanted if s not in details]

        acts = self._ask_bot(asked, belief) if asked else []
        is_chosen = domain not in _PLACES or len(found) == 1
        if is_booking and is_chosen:
            return acts + self._book(domain, details, belief, found[0])
        if asked and domain in _PLACES:
            return [["inform", domain, "name", found[0]["name"]], *acts]
        return acts or self._present(domain, belief, found[0], is_only=len(found) == 1)

    def _settle_place(self, domain: str, belief: Belief, *, is_meant: bool) -> Belief:
        """Drop an offer that no longer fits. "It" means the latest one that does."""

        def named(name: str) -> Belief:
            return belief | {domain: belief[domain] | {"name": name}}

        name, offered = belief[domain]["name"], self.notes.offered
        if name not in ("", DONTCARE, *offered) or (name in offered and self._fits(domain, belief)):
            return belief
        options = (named(offer) for offer in reversed(offered) if is_meant)
        return next((option for option in options if self._fits(domain, option)), named(""))

    def _fits(self, domain: str, belief: Belief) -> bool:
        return bool(self.database.query(domain, belief, 1))

    def _book(
        self, domain: str, details: list[str], belief: Belief, entry: dict[str, Any]
    ) -> list[Act]:
        slots = belief[domain]
        if missing := [slot for slot in details if slots[slot] in ("", DONTCARE)]:
            return [["request", domain, slot, ""] for slot in missing]
        booking = self._ask_bot([["inform", domain, s, slots[s]] for s in details], belief)
        what = ("train id", entry["trainID"]) if domain == "train" else ("name", entry["name"])
        return [["book", domain, *what], *(act for act in booking if act[2] == "ref")]

    def _present(
        self, domain: str, belief: Belief, entry: dict[str, Any], *, is_only: bool
    ) -> list[Act]:
        if domain == "train":
            facts = [["inform", domain, slot, entry[name]] for slot, name in _TRAIN_FACTS.items()]
            return [*facts, ["request", domain, "book people", ""]]
        if domain in _PLACES and is_only:
            facts = [["inform", domain, slot, entry[slot]] for slot in ("name", "area")]
            return facts + ([["offerbook", domain, "", ""]] if domain != "attraction" else [])
        if domain in ("hospital", "police"):
            return self._ask_bot([["request", domain, "phone", ""]], belief)
        # The bot adds random fields to a recommendation, even the reference of no booking.
        acts = self._ask_bot([["inform", domain, "", ""]], belief)
        return [act for act in acts if act[0] != "recommend" or act[2] == "name"]

    def _ask_bot(self, heard: list[Act], belief: Belief) -> list[Act]:
        return copy.copy(self.bot).predict({"user_action": heard, "belief_state": belief})
