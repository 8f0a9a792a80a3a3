"""Turns whose decisions are written out, so that no test of a bot hinges on a model's weights."""

import pytest

from jodem_dst.core.decisions import Decision, Decisions, Rejection
from jodem_dst.core.state import ACTS, Evidence
from jodem_dst.inference.predictor import Predictor
from jodem_dst.inference.runtimes.base import Memory


def decide(schema, turn, user, labels, domain):
    """Read labels such as `hotel.area=north; yes; ?hotel.phone; hotel.name!=avalon; taxi`.

    `slot=` deletes, and `slot=ely|0.4|diss` gives a confidence and an alternative.
    """
    slots, requests, acts, rejections = [], [], [], []
    for label in filter(None, map(str.strip, labels.split(";"))):
        name, _, value = label.lstrip("?").partition("=")
        if label in ACTS:
            acts.append(label)
            continue
        domain, _, slot = name.rstrip("!").partition(".")
        key, (text, *doubt) = (domain, slot), value.split("|")
        at = user.find(text)
        found = Evidence(turn, "user", *((at, at + len(text)) if at >= 0 else ()))
        if label.startswith("?"):
            requests.append((key, 1.0))
        elif name.endswith("!"):
            rejections.append(Rejection(key, text, found))
        elif slot:
            sure = float(doubt[0]) if doubt else 1.0
            others = tuple((other, 1 - sure) for other in doubt[1:])
            how = "user" if text else "delete"
            slots.append(
                Decision(key, 1.0, how, found, text, None, sure, user, alternatives=others)
            )
    domain = domain or next(iter(schema.domains))
    domains = {name: float(name == domain) for name in schema.domains}
    return Decisions(domains, tuple(slots), tuple(requests), (), tuple(acts), tuple(rejections))


@pytest.fixture
def script(monkeypatch):
    """Stand in for the network. `script[words] = labels` says what it decides on those words."""
    labels, last = {}, {}

    def predict(self, turn, system, user, memory):
        decisions = decide(self.schema, turn, user, labels.get(user, ""), last.get(self))
        last[self] = decisions.domain
        return [decisions], Memory()

    monkeypatch.setattr(Predictor, "predict", predict)
    monkeypatch.setattr("jodem_dst.dialogue.recall", lambda predictor, history: Memory())
    return labels


class Talk:
    """A visitor's chat, which passes through the browser's storage at each step."""

    def __init__(self, host, script):
        self.host, self.script, self.chat = host, script, host.new_chat()

    def do(self, action, *arguments):
        self.chat = self.chat.read(action(self.chat, *arguments).model_dump_json())

    def __call__(self, labels, words="Well."):
        """Say something that the tracker reads as `labels`, and return the reply."""
        self.script[words] = labels
        self.do(self.host.say, words)
        sentences = self.chat.steps[-1].reply.split(". ")
        assert len(set(sentences)) == len(sentences)
        assert "policy failed" not in sentences[0]
        return self.chat.steps[-1].reply

    @property
    def state(self):
        return self.chat.steps[-1].snapshot["state"]

    @property
    def bookings(self):
        return self.chat.steps[-1].bookings


@pytest.fixture
def talk_to(script):
    return lambda host: Talk(host, script)
