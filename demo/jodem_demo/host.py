"""What a visitor's actions do to a chat. The server keeps nothing of it but caches."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from cachetools import LRUCache

from jodem_demo import catalogue
from jodem_demo.bots import form
from jodem_demo.bots.base import Bot
from jodem_demo.bots.listener import Listener
from jodem_demo.bots.town.directory import Directory
from jodem_demo.bots.town.wording import OFFER
from jodem_demo.chat import Chat, Edit, Line, Opening, Said, Script
from jodem_demo.transcript import Transcript
from jodem_dst.core.state import Key
from jodem_dst.dialogue import Dialogue
from jodem_dst.errors import JodemError
from jodem_dst.tracker import Tracker
from jodem_pipelines.simulation.setups import fits_multiwoz

MAX_MESSAGE = 1000
"""In characters."""
MAX_TURNS = 100
TOWN, OWN = "Cambridge", "Your own"
APOLOGY = "Sorry, my policy failed on that. I have kept what you said, so please go on."
_SCHEMAS_KEPT = 16
_BOTH_SIDES = "There is no bot here, so type both sides."


@dataclass(frozen=True)
class Town:
    """What ConvLab adds to the MultiWOZ schema."""

    bot: Bot
    directory: Directory
    simulate: Callable[[], Script]


@dataclass(frozen=True)
class Setting:
    """A schema's tracker and its bot. `about` says what to ask for, or why there is no bot."""

    tracker: Tracker
    listener: Listener
    bot: Bot | None
    about: str
    town: Town | None = None


class Host:
    """It serves one request at a time.

    Args:
        tracker: Its schema is the first on offer.
        town: The Cambridge bot or, for a MultiWOZ tracker without it, the reason.
        now: What "tomorrow" counts from. If None, the time of each turn.
    """

    def __init__(
        self, tracker: Tracker, town: Town | str = "", now: datetime | None = None
    ) -> None:
        self._tracker, self._now = tracker, now
        self.takes_schemas = tracker.predictor.config.network.is_described
        self.examples = catalogue.examples() if self.takes_schemas else {}
        self.first = TOWN if fits_multiwoz(tracker.schema) else f"{tracker.schema.name} (given)"
        self._own = self._setting(tracker, town)
        self._others: LRUCache[str, Setting] = LRUCache(_SCHEMAS_KEPT)

    def new_chat(self) -> Chat:
        return Chat(steps=(Opening(schema_name=self.first),))

    def schema_text(self, opening: Opening) -> str:
        """Return the text of a dialogue's schema, or none if it is the tracker's own."""
        return opening.pasted or self.examples.get(opening.schema_name, "")

    def setting(self, opening: Opening) -> Setting:
        text = self.schema_text(opening)
        if not (text and self.takes_schemas):
            return self._own
        if text not in self._others:
            self._others[text] = self._setting(self._tracker.with_schema(catalogue.parse(text)))
        return self._others[text]

    def say(self, chat: Chat, user: str, system: str = "") -> Chat:
        """Add the visitor's turn, or a system line alone. It takes over from a simulated user."""
        setting, transcript = self.setting(chat.opening), Transcript(chat)
        bot = None if chat.both_sides else setting.bot
        user, system = _checked(user), "" if bot else _checked(system)
        if not (user.strip() or system.strip()):
            return chat
        if len(transcript.turns) >= MAX_TURNS:
            raise JodemError(f"A dialogue holds {MAX_TURNS} turns. Download it, and start over.")
        if not user.strip():
            _checked(transcript.system_words(system))
            return chat.then(Line(text=system))

        last = transcript.turns[-1] if transcript.turns else None
        system = transcript.system_words(system)
        heard = self._resume(setting, transcript), system, user, last.notes if last else {}
        try:
            answer = (bot or setting.listener).hear(*heard)
        except JodemError:
            raise
        except Exception:
            logging.getLogger(__name__).exception("The bot failed.")
            answer, bot = replace(setting.listener.hear(*heard), reply=APOLOGY), None
        said = Said(
            system=system,
            user=user,
            reply=answer.reply,
            update=answer.update,
            state=answer.dialogue.state,
            snapshot=answer.dialogue.snapshot(),
            notes=dict(answer.notes),
            bookings=list(answer.bookings if bot or not last else last.bookings),
        )
        return chat.then(said)

    def edit(self, chat: Chat, key: Key, value: str | None, turn: int | None = None) -> Chat:
        """Correct the state after a turn, by default the last. None clears the slot."""
        transcript = Transcript(chat)
        last = len(transcript.turns)
        if not 0 <= (turn := last if turn is None else turn) <= last:
            raise JodemError("Choose a turn from the list.")
        dialogue = self._resume(self.setting(chat.opening), transcript)
        unchanged = dialogue.snapshot()
        dialogue.set(*key, _checked(value or ""))
        new = dialogue.progress.state.get(key)
        snapshot = dialogue.snapshot() if last in transcript.reach(turn, key) else unchanged
        return chat.then(Edit(turn=turn, key=key, value=new, snapshot=snapshot))

    def start_over(self, chat: Chat) -> Chat:
        return chat.begin(Opening(schema_name=chat.opening.schema_name, pasted=chat.opening.pasted))

    def choose(self, chat: Chat, name: str) -> Chat:
        """Start a dialogue under a schema that is on offer."""
        if name == chat.opening.schema_name:
            return chat
        if name not in (self.first, *self.examples):
            raise JodemError("Choose a schema from the list.")
        return chat.begin(Opening(schema_name=name))

    def paste(self, chat: Chat, text: str) -> Chat:
        """Start a dialogue under the visitor's own schema."""
        catalogue.parse(text := _encodable(text))
        self.setting(opening := Opening(schema_name=OWN, pasted=text))
        return chat.begin(opening)

    def simulate(self, chat: Chat) -> Chat:
        if not (town := self._own.town):
            return chat
        return chat.begin(Opening(schema_name=self.first, script=town.simulate())).play()

    def _resume(self, setting: Setting, transcript: Transcript) -> Dialogue:
        now = self._now or datetime.now().replace(second=0, microsecond=0)
        if transcript.snapshot is None:
            return setting.tracker.start(now)
        try:
            return setting.tracker.resume(transcript.snapshot | {"now": now.isoformat()})
        except JodemError:
            raise JodemError(
                "This dialogue was held under other slots than the server has now. "
                "Download it, and start over."
            ) from None

    def _setting(self, tracker: Tracker, town: Town | str = "") -> Setting:
        listener, found = Listener(), town if isinstance(town, Town) else None
        if town and not found:
            return Setting(tracker, listener, None, f"{_BOTH_SIDES} {town}")
        if not self.takes_schemas:
            why = "A bot needs a model that reads yes and no, as the bundled one does."
            return Setting(tracker, listener, None, f"{_BOTH_SIDES} {why}", found)
        if found:
            more = "It is the one in England, and the bookings are made up."
            return Setting(tracker, listener, found.bot, f"{OFFER} {more}", found)
        about = f"{form.offer(tracker.schema)} Say what you need, and I will ask for the rest."
        return Setting(tracker, listener, form.FormBot(listener), about)


def _checked(text: str) -> str:
    if len(text) > MAX_MESSAGE:
        raise JodemError(
            f"That has {len(text):,} characters, and the limit is {MAX_MESSAGE:,}. Shorten it."
        )
    return _encodable(text)


def _encodable(text: str) -> str:
    """A browser can send half of an emoji, which JSON in UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()
