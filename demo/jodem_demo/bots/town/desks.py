"""For each kind of domain, how the state leads to one place, train or taxi."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping

from jodem_demo.bots.town.directory import PLACES, Directory, Entry, arrival, unmet, wishes
from jodem_demo.bots.town.notes import Task, Terms, Turn

_DETAILS = {
    "restaurant": ("book day", "book time", "book people"),
    "hotel": ("book day", "book stay", "book people"),
    "train": ("book people",),
}
_WEIGHTS = {"food": 4, "type": 3}
"""What it costs an offer to miss a wish, if not 1."""
_SUGGESTIONS = 5
_ENDS, _TIMES = ("departure", "destination"), ("leave at", "arrive by")
_EARLIER = re.compile(r"\b(earlier|sooner|before|too late|previous)\b", re.IGNORECASE)
_LATER = re.compile(r"\b(later|after|next|too early)\b", re.IGNORECASE)


class Desk(ABC):
    takes_bookings = True
    named_by: tuple[str, ...] = ("name",)
    """The facts of an entry that a booking is for."""

    def __init__(self, domain: str, directory: Directory) -> None:
        self.domain, self.directory = domain, directory
        self.details = _DETAILS.get(domain, ())

    @abstractmethod
    def choose(self, turn: Turn, task: Task, *, other: bool) -> Entry | None:
        """Return the entry on offer, after presenting it if it is new, or else ask for more.

        With `other`, the user has turned the present offer down.
        """

    @abstractmethod
    def take(self, turn: Turn, task: Task, entry: Entry) -> None:
        """Make the state hold an offer that the user has accepted."""

    def amends(self, booked: Terms, terms: Terms) -> bool:
        """Say whether `terms` are a change to a booking, and not a second one."""
        return any(slot in terms and booked[slot] == terms[slot] for slot in ("name", *_ENDS))

    def _route(self, turn: Turn, slots: tuple[str, ...]) -> dict[str, str] | None:
        wanted = wishes(turn.state, self.domain)
        if missing := [slot for slot in slots if slot not in wanted]:
            turn.ask("request", self.domain, dict.fromkeys(missing, ""))
        elif wanted["departure"] == wanted["destination"]:
            turn.ask("sameends", self.domain, {"departure": wanted["departure"]})
        else:
            return wanted
        return None


class Places(Desk):
    def __init__(self, domain: str, directory: Directory) -> None:
        super().__init__(domain, directory)
        self.takes_bookings = bool(self.details)

    def choose(self, turn: Turn, task: Task, *, other: bool) -> Entry | None:
        domain, moved = self.domain, turn.moved(self.domain)
        wanted = wishes(turn.state, domain)
        name = wanted.pop("name", None)
        is_withdrawn = "name" in moved and not name and wanted == task.wishes
        if task.offer and (is_withdrawn or (other and name in (None, task.offer))):
            task.ruled_out.append(("name", task.offer))
        if name and not (other and name == task.offer):
            found = self.directory.find(domain, {"name": name})
            if not found and "name" in moved:
                turn.ask("unknown", domain, {"name": name})
                task.offer, task.wishes = None, {}
                return None
            if found and self._stands(turn, task, found[0], wanted):
                return found[0]
        if name:
            turn.put((domain, "name"), None)
        task.is_taken = False
        return self._search(turn, task, wanted)

    def take(self, turn: Turn, task: Task, entry: Entry) -> None:
        turn.put((self.domain, "name"), entry["name"])
        for slot in unmet(entry, wishes(turn.state, self.domain)):
            turn.put((self.domain, slot), None)
        task.wishes = {s: v for s, v in wishes(turn.state, self.domain).items() if s != "name"}
        task.is_taken = True

    def _stands(self, turn: Turn, task: Task, entry: Entry, wanted: Mapping[str, str]) -> bool:
        """Of a name and a wish that it does not meet, the later one holds."""
        moved, is_new = turn.moved(self.domain), entry["name"] != task.offer
        clashes = moved.intersection(unmet(entry, wanted))
        if clashes and not (is_new and "name" in moved):
            return False
        if is_new:
            turn.say("describe", self.domain, entry)
            task.offer = entry["name"]
        self.take(turn, task, entry)
        return True

    def _search(self, turn: Turn, task: Task, wanted: dict[str, str]) -> Entry | None:
        domain, everything = self.domain, self.directory.entries[self.domain]
        is_open = any(key[0] == domain and "book" not in key[1] for key in turn.state)
        if not (is_open or task.ruled_out or task.offer) and task.stage == "search":
            task.stage = "narrow"
            turn.ask("narrow", domain)
            return None
        for slot in _WEIGHTS.keys() & wanted.keys():
            if wanted[slot] not in (known := self.directory.values(domain, slot)):
                usual = [value for value, _ in Counter(known).most_common(_SUGGESTIONS)]
                turn.say("nooffer", domain, {slot: wanted[slot]})
                turn.ask("suggest", domain, {slot: "|".join(usual)})
                return None

        def cost(entry: Entry) -> tuple[int, bool]:
            missed = sum(_WEIGHTS.get(slot, 1) for slot in unmet(entry, wanted))
            return missed, entry["name"] != task.offer

        left = [e for e in everything if all(e.get(s) != v for s, v in task.ruled_out)]
        if not left:
            task.ruled_out, task.offer = [], None
            turn.say("nomore", domain, wanted)
            turn.ask("narrow", domain)
            return None
        best = min(left, key=cost)
        if (best["name"], wanted) != (task.offer, task.wishes):
            count = len(self.directory.find(domain, wanted))
            if unmet(best, wanted):
                turn.say("nomore" if count else "nooffer", domain, wanted)
            elif wanted and wanted != task.wishes:
                turn.say("count", domain, {"choice": str(count)})
            turn.say("nearest" if unmet(best, wanted) else "recommend", domain, best)
            task.offer, task.wishes = best["name"], wanted
        return best


class Trains(Desk):
    named_by = ("train id", *_ENDS, "day", *_TIMES)

    def choose(self, turn: Turn, task: Task, *, other: bool) -> Entry | None:
        stations = sorted(set(self.directory.values("train", "departure")))
        for end, name in wishes(turn.state, "train").items():
            if end in _ENDS and name not in stations:
                like = [station for station in stations if name in station]
                turn.ask("station", "train", {end: name, "choice": "|".join(like or stations)})
                return None
        if not (wanted := self._route(turn, (*_ENDS, "day"))):
            return None
        route = {slot: value for slot, value in wanted.items() if slot not in _TIMES}
        trains = sorted(self.directory.find("train", route), key=lambda train: train["leave at"])
        if not trains:
            turn.ask("noroute", "train", route)
            return None
        has_time = any(("train", slot) in turn.state for slot in _TIMES)
        if not has_time and task.stage == "search":
            task.stage = "narrow"
            turn.ask("request", "train", {"leave at": ""})
            return None

        old = next((train for train in trains if train["leave at"] == task.offer), None)
        if not old or any(task.wishes.get(slot) != value for slot, value in route.items()):
            old = None
        if old and wanted == task.wishes:
            is_refused = any(old.get(slot) == value for slot, value in task.ruled_out)
            train = self._beside(turn, task, trains, old) if other or is_refused else old
        else:
            train = _best(trains, wanted)
        if train is not old:
            if missed := unmet(train, wanted):
                turn.say("outside", "train", {slot: wanted[slot] for slot in missed})
            turn.say("recommend", "train", train)
            task.is_taken = False
        task.offer, task.wishes = train["leave at"], wanted
        return train

    def take(self, turn: Turn, task: Task, entry: Entry) -> None:
        for slot in unmet(entry, task.wishes):
            turn.put(("train", slot), entry[slot] if entry[slot] >= entry["leave at"] else None)
        task.wishes, task.is_taken = wishes(turn.state, "train"), True

    def _beside(self, turn: Turn, task: Task, trains: list[Entry], old: Entry) -> Entry:
        """The tracker has one act for "a later one" and "an earlier one", so the words decide."""
        is_earlier = bool(_EARLIER.search(turn.text)) or (
            not _LATER.search(turn.text) and task.wishes.keys() & set(_TIMES) == {"arrive by"}
        )
        task.ruled_out = []
        if 0 <= (at := trains.index(old) + (-1 if is_earlier else 1)) < len(trains):
            return trains[at]
        turn.say("first" if is_earlier else "last", "train")
        return old


def _best(trains: list[Entry], wanted: Mapping[str, str]) -> Entry:
    """Return the first train after the time to leave, or else the last that arrives in time."""
    fitting = [train for train in trains if not unmet(train, wanted)]
    if "arrive by" in wanted and not (fitting and "leave at" in wanted):
        in_time = [train for train in trains if "arrive by" not in unmet(train, wanted)]
        return max(in_time, key=arrival, default=trains[0])
    return fitting[0] if fitting else trains[-1]


class Taxis(Desk):
    named_by = (*_ENDS, *_TIMES)

    def choose(self, turn: Turn, task: Task, *, other: bool) -> Entry | None:
        wanted = self._route(turn, _ENDS)
        if wanted and wanted.keys().isdisjoint(_TIMES):
            turn.ask("request", "taxi", {"leave at": ""})
            return None
        task.is_taken = True
        return wanted

    def take(self, turn: Turn, task: Task, entry: Entry) -> None:
        """A taxi is whatever the state asks for."""


class Services(Desk):
    """The hospital and the police, of which there is one each."""

    takes_bookings = False

    def choose(self, turn: Turn, task: Task, *, other: bool) -> Entry | None:
        wanted = wishes(turn.state, self.domain)
        found = self.directory.find(self.domain, wanted)
        entry = dict((found or self.directory.entries[self.domain])[0])
        if not (wanted and found):
            entry.pop("department", None)
        if task.stage != "done" or turn.moved(self.domain) or not turn.requests(self.domain):
            turn.say("describe", self.domain, entry)
        task.stage, task.is_taken = "done", True
        return entry

    def take(self, turn: Turn, task: Task, entry: Entry) -> None:
        """There is no choice to record."""


def desks(directory: Directory) -> dict[str, Desk]:
    kinds: dict[str, type[Places | Trains | Taxis | Services]] = dict.fromkeys(PLACES, Places)
    kinds |= {"train": Trains, "taxi": Taxis, "hospital": Services, "police": Services}
    return {domain: kind(domain, directory) for domain, kind in kinds.items()}
