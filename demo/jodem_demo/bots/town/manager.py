"""The dialogue manager: search, offer, details, confirm, booked.

Nothing is booked or changed unless it was read back in the turn before, and is still the same.
"""

import secrets

from jodem_demo.bots.doubts import find_doubt
from jodem_demo.bots.town.desks import Desk, desks
from jodem_demo.bots.town.directory import Directory, Entry
from jodem_demo.bots.town.notes import Booking, Notes, Task, Terms, Turn
from jodem_dst.core.schema import Schema
from jodem_dst.core.state import DONTCARE, nest
from jodem_dst.core.values.base import find_literally
from jodem_pipelines.compat import Act

_SURE_OF_DOMAIN = 0.7
_ANSWERS = {"yes", "no", "go", "another"}
_OPEN = ("offer", "details", "confirm")
"""The stages in which something is on offer."""


class Manager:
    """Answers one turn, and brings `notes` and the turn's state up to date."""

    def __init__(self, directory: Directory, schema: Schema, notes: Notes, turn: Turn) -> None:
        self._desks, self._cars = desks(directory), directory.cars
        self._schema, self._notes, self._turn = schema, notes, turn

    def respond(self) -> list[Act]:
        notes, turn = self._notes, self._turn
        self._respond()
        if not notes.doubt:
            notes.seen = nest(turn.state)
        if not turn.question:
            turn.ask("bye" if "bye" in turn.acts else "reqmore", "general")
        return turn.statements + turn.question

    def _respond(self) -> None:
        notes, turn = self._notes, self._turn
        doubt, notes.doubt = notes.doubt, None
        is_settled = self._call_off()
        if turn.question:
            return
        for domain, slot, value in turn.update.rejected:
            notes.tasks.setdefault(domain, Task()).ruled_out.append((slot, value))
        for domain, task in notes.tasks.items():
            task.ruled_out = [(s, v) for s, v in task.ruled_out if turn.state.get((domain, s)) != v]
        if doubt and not is_settled:
            doubt.settle(turn)
        elif found := find_doubt(turn, self._schema):
            notes.doubt = found
            turn.ask("doubt", found.key[0], {found.key[1]: found.question})
            return

        domains = self._domains() or ([doubt.key[0]] if doubt and not is_settled else [])
        if not domains and not is_settled:
            domains = self._chat()
        queue = list(dict.fromkeys([*domains, *notes.waiting])) if domains or is_settled else []
        for at, domain in enumerate(queue):
            if domain != notes.topic:  # A yes or a no is about what the bot last asked.
                turn.acts -= {"yes", "no"}
            self._advance(domain)
            notes.topic, notes.waiting = domain, queue[at + 1 :]
            if turn.question:
                break

    def _domains(self) -> list[str]:
        """Return the domains that the turn is about, the one that it answers first."""
        turn, topic = self._turn, self._notes.topic
        domains, guess = turn.domains(), turn.update.domain
        if not domains and turn.update.domain_probabilities[guess] > _SURE_OF_DOMAIN:
            is_named = bool(find_literally(turn.text, guess)) and "cancel" not in turn.acts
            if guess != topic and (is_named or turn.acts <= {"go"}):
                domains = [guess]
        if topic and self._notes.tasks.get(topic, Task()).stage in _OPEN and "yes" in turn.acts:
            domains.insert(0, topic)
        return list(dict.fromkeys(domains))

    def _chat(self) -> list[str]:
        """Answer a turn that names nothing. Return the topic if the bot should go on with it."""
        turn, topic = self._turn, self._notes.topic
        stage = self._notes.tasks.get(topic or "", Task(stage="done")).stage
        is_resting = stage in ("done", "paused")
        if "bye" in turn.acts or (is_resting and "no" in turn.acts and "another" not in turn.acts):
            turn.ask("bye", "general")
            return []
        if topic and (turn.acts & {"go", "another"} or (turn.acts & _ANSWERS and not is_resting)):
            return [topic]
        if "thank" in turn.acts:
            turn.say("welcome", "general")
        elif topic and turn.is_question and stage != "narrow":
            turn.say("unsure", "general")
            if stage == "done" and (booking := self._latest(topic)):
                turn.say("stands", topic, booking.terms | booking.facts)
        elif is_resting and (not topic or turn.acts & {"other", "yes"} or stage == "paused"):
            turn.ask("greet", "general")
        elif not is_resting and stage != "narrow":
            turn.say("missed", "general")
        return [topic] if topic and not is_resting else []

    def _advance(self, domain: str) -> None:
        turn, desk = self._turn, self._desks[domain]
        task = self._notes.tasks.setdefault(domain, Task())
        asked, said = turn.requests(domain), len(turn.statements)
        is_bare_no = "no" in turn.acts and not turn.moved(domain) and task.stage in _OPEN
        amended = self._amended(desk, task.read_back) if task.stage == "confirm" else None
        if amended and "no" in turn.acts and turn.moved(domain) <= self._undone(amended):
            self._restore(amended)
            turn.say("stands", domain, amended.terms | amended.facts)
            return
        other = "another" in turn.acts or (is_bare_no and not task.is_taken and not asked)
        offered, stage = task.offer, task.stage
        entry = desk.choose(turn, task, other=other)
        if entry is None:
            task.stage = "narrow" if task.stage == "narrow" else "search"
        elif is_bare_no and not other:
            task.stage = "paused"
            if not asked:
                turn.ask("change" if stage != "offer" else "reqmore", domain)
        else:
            is_new = task.offer != offered or len(turn.statements) > said
            self._settle(desk, task, entry, is_new=is_new)
        self._inform(desk, entry, asked)

    def _settle(self, desk: Desk, task: Task, entry: Entry, *, is_new: bool) -> None:
        """Take an offer one step on. A yes cannot be to one that `is_new`."""
        turn, domain = self._turn, desk.domain
        agrees = bool(turn.acts & {"yes", "go"}) and not is_new
        has_news = bool(turn.moved(domain).intersection(desk.details))
        if agrees or (has_news and not is_new):
            desk.take(turn, task, entry)
        if not desk.takes_bookings:
            if task.is_taken and task.stage != "done" and not turn.requests(domain):
                turn.say("inform", domain, {"address": entry.get("address", "")})
            task.stage = "done" if task.is_taken else "offer"
            if not task.is_taken:
                turn.ask("suits", domain)
            return

        given = {slot: str(turn.state.get((domain, slot), "")) for slot in desk.details}
        missing = [slot for slot, value in given.items() if value in ("", "0", DONTCARE)]
        terms = {slot: entry[slot] for slot in desk.named_by if slot in entry} | given
        booking = self._amended(desk, terms)
        is_read_back = (self._notes.topic, task.stage, task.read_back) == (domain, "confirm", terms)
        if booking and booking.terms == terms:
            task.stage = "done"
            if not turn.requests(domain):
                turn.say("stands", domain, terms | booking.facts)
        elif task.stage == "paused" and turn.requests(domain) and not (agrees or has_news):
            return
        elif missing:
            is_wanted = task.is_taken and (has_news or task.stage == "details")
            is_wanted = is_wanted or agrees or "go" in turn.acts
            task.stage = "details" if is_wanted else "offer"
            if is_wanted:
                turn.ask("request", domain, dict.fromkeys(missing, ""))
            else:
                turn.ask("offerbook", domain)
        elif agrees and is_read_back:
            self._book(desk, task, terms, booking)
        else:
            task.stage, task.read_back = "confirm", terms
            turn.ask("confirmchange" if booking else "confirm", domain, terms)

    def _book(self, desk: Desk, task: Task, terms: Terms, old: Booking | None) -> None:
        notes, turn, domain = self._notes, self._turn, desk.domain
        facts = old.facts if old else self._issue(domain)
        notes.bookings = [booking for booking in notes.bookings if booking is not old]
        earlier, task.stage = self._latest(domain), "done"
        slots, kept = nest(turn.state)[domain], task.model_copy(deep=True)
        notes.bookings.append(
            Booking(domain=domain, terms=terms, facts=facts, slots=slots, task=kept)
        )
        turn.say("rebook" if old else "book", domain, terms | facts)
        # Two tables or two beds on one day are more often a change of mind than a plan.
        if not old and earlier and earlier.terms.get("book day", "") == terms.get("book day"):
            self._offer_to_cancel(earlier)

    def _issue(self, domain: str) -> dict[str, str]:
        self._notes.issued += 1
        facts = {"ref": f"{10**4 + secrets.randbelow(9 * 10**4)}{self._notes.issued:03}"}
        if domain == "taxi":  # The numbers are in the range that is kept for fiction.
            phone = f"07700 900{secrets.randbelow(1000):03}"
            facts |= {"type": secrets.choice(self._cars), "phone": phone}
        return facts

    def _inform(self, desk: Desk, entry: Entry | None, asked: list[str]) -> None:
        turn, domain = self._turn, desk.domain
        booking = self._latest(domain)
        known = {**(entry or {}), **(booking.facts if booking else {})}
        told = {slot for intent, _, slot, _ in turn.statements if intent in ("book", "rebook")}
        if not desk.takes_bookings and domain != "attraction":
            told |= {slot for _, its, slot, _ in turn.statements if its == domain}
        asked = [slot for slot in asked if slot not in told]
        later = [slot for slot in asked if not booking and (slot == "ref" or domain == "taxi")]
        if facts := {
            s: known.get(s, "") for s in asked if s not in later and (entry or s in known)
        }:
            turn.say("inform", domain, facts)
        if later:
            turn.say("notbooked", domain)

    def _call_off(self) -> bool:
        """Deal with a restart, a cancellation or the answer about one. Say if there was any."""
        notes, turn = self._notes, self._turn
        reference, notes.cancelling = notes.cancelling, None
        offered = next((b for b in notes.bookings if b.facts["ref"] == reference), None)
        if "restart" in turn.acts:
            turn.seen, notes.tasks, notes.topic, notes.waiting = {}, {}, None, []
            turn.say("restart", "general", {"choice": str(len(notes.bookings))})
        elif offered and turn.acts & {"yes", "cancel", "no"}:
            if "no" in turn.acts:
                turn.say("stands", offered.domain, offered.terms | offered.facts)
            self._cancel(offered.domain, None if "no" in turn.acts else offered)
            turn.acts -= _ANSWERS
        elif "cancel" in turn.acts:
            self._cancel_topic()
        else:
            return False
        return True

    def _cancel_topic(self) -> None:
        notes, turn = self._notes, self._turn
        emptied = (c.domain for c in turn.update.changes if c.how == "delete")
        domain = next(emptied, turn.update.domain)
        task, booking = notes.tasks.get(domain), self._latest(domain)
        if booking and task and task.stage == "done":
            self._cancel(domain, booking)
        elif booking or (notes.bookings and not task):
            self._offer_to_cancel(booking or notes.bookings[-1])
        else:
            turn.say("dropped" if task else "nothing", domain)
            self._cancel(domain, None)

    def _offer_to_cancel(self, booking: Booking) -> None:
        self._notes.cancelling = booking.facts["ref"]
        self._turn.ask("confirmcancel", booking.domain, booking.terms)

    def _cancel(self, domain: str, booking: Booking | None) -> None:
        """End a domain's task and `booking`. The state goes back to any booking that is left."""
        notes, turn = self._notes, self._turn
        if booking:
            notes.bookings.remove(booking)
            turn.say("cancel", domain, booking.terms)
        fresh = {(c.domain, c.slot): c.new for c in turn.update.changes if c.domain == domain}
        notes.tasks.pop(domain, None)
        notes.topic, notes.waiting = None, [other for other in notes.waiting if other != domain]
        turn.close(domain)
        if any(fresh.values()):  # "Cancel that, and find me a Thai place."
            turn.state |= {key: value for key, value in fresh.items() if value}
        elif left := self._latest(domain):
            self._restore(left)

    def _restore(self, booking: Booking) -> None:
        turn, domain = self._turn, booking.domain
        turn.close(domain)
        slots = {(domain, slot): value for slot, value in booking.slots.items()}
        turn.state, turn.seen = turn.state | slots, {**turn.seen, **slots}
        self._notes.tasks[domain], self._notes.topic = booking.task.model_copy(deep=True), domain

    def _undone(self, booking: Booking) -> set[str]:
        """Return the slots that are empty or as booked, which a no to a change may have moved."""
        state, domain = self._turn.state, booking.domain
        slots = (slot for its, slot in self._schema.keys if its == domain)
        return {s for s in slots if state.get((domain, s)) in (None, booking.slots.get(s))}

    def _latest(self, domain: str) -> Booking | None:
        return next((b for b in reversed(self._notes.bookings) if b.domain == domain), None)

    def _amended(self, desk: Desk, terms: Terms) -> Booking | None:
        own = (b for b in reversed(self._notes.bookings) if b.domain == desk.domain)
        return next((booking for booking in own if desk.amends(booking.terms, terms)), None)
