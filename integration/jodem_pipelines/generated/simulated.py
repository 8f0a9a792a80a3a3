"""Dialogues between the agenda user and the rule bot, labelled from the user's acts."""

from collections.abc import Iterator
from random import Random

from jodem_dst.core.state import Key
from jodem_dst.data.augmentation.noise import add_noise
from jodem_dst.data.dialogues import Conversation, Turn
from jodem_dst.data.multiwoz.act_text import act_text
from jodem_dst.data.spelling import UNSURE
from jodem_pipelines.generated.templates import HeldOut
from jodem_pipelines.policies.rule import RuleBot
from jodem_pipelines.simulation.oracle import OracleDST
from jodem_pipelines.simulation.outcomes import Outcome
from jodem_pipelines.simulation.session import TRAINING_SEEDS, Session
from jodem_pipelines.simulation.users import Voice
from jodem_pipelines.simulation.wording import Wording

_LONGEST = 14


def simulated_dialogues(count: int, wording: Wording, held_out: HeldOut) -> Iterator[Conversation]:
    """Half speak in ConvLab's manual templates, and half in the training split's `wording`."""
    sessions = [Session(Voice(own), OracleDST, RuleBot()) for own in (None, wording)]
    for session in sessions:
        _screen(session.voice.templates.manual_user_template, held_out)
        _screen(session.system.nlg.manual_system_template, held_out)
    for number in range(count):
        outcome = sessions[number % 2].run(TRAINING_SEEDS + number)
        if not outcome.crash:
            turns = _turns(outcome, Random(number), is_noisy=number % 4 == 0)
            yield Conversation(f"simulated-{number}", tuple(turns)[:_LONGEST])


def _screen(templates: dict[str, dict[str, list[str]]], held_out: HeldOut) -> None:
    """Drop the templates that were cut from held-out utterances. A slot left with none loses its
    key, and ConvLab then words it by a fixed pattern."""
    for act, by_slot in templates.items():
        kept = {slot: [t for t in texts if not held_out.has(t)] for slot, texts in by_slot.items()}
        templates[act] = {slot: texts for slot, texts in kept.items() if texts}


def _turns(outcome: Outcome, rng: Random, *, is_noisy: bool) -> Iterator[Turn]:
    speaks_acts = rng.random() < 0.3
    system = ""
    offered: set[str] = set()
    unsure: dict[Key, str] = {}
    for exchange in outcome.exchanges:
        acts = exchange.user_acts
        # People who book a place that was offered, or ask about it, have chosen it. The agenda
        # user has not, so neither reading is taught.
        for intent, domain, slot, _ in acts:
            if domain in offered and (intent == "request" or slot.startswith("book")):
                unsure[domain, "name"] = UNSURE
            if domain == "taxi":  # Likewise, people's taxis run between the places they chose.
                unsure["taxi", "departure"] = unsure["taxi", "destination"] = UNSURE
        yield Turn(
            user=add_noise(exchange.user, rng) if is_noisy else exchange.user,
            system=system,
            state=unsure | dict(exchange.truth),
            requests=tuple((d, slot) for intent, d, slot, _ in acts if intent == "request"),
            intents=tuple(intent for intent, domain, _, _ in acts if domain == "general"),
        )
        offered |= {domain for _, domain, slot, _ in exchange.system_acts if slot == "name"}
        system = act_text(exchange.system_acts) if speaks_acts else exchange.system
