"""Which parts of a goal a dialogue failed, by the checks of ConvLab's evaluator."""

from collections.abc import Iterator, Sequence
from typing import Any

from jodem_pipelines.compat import slot_name
from jodem_pipelines.simulation.outcomes import Exchange, Failure


def failures(evaluator: Any, exchanges: Sequence[Exchange]) -> list[Failure]:
    """Return at least one failure for a finished dialogue that `evaluator` rejects."""
    found = []
    for domain, goal in evaluator.goal.items():
        own = [*_requests(evaluator, domain, exchanges), *_booking(evaluator, domain)]
        own = own or list(_answers(evaluator, domain))
        has_task = goal.get("book") or goal.get("reqt")
        if not own and has_task and not evaluator.domain_success(domain):
            own = [Failure(domain, "rejected")]
        found += own
    return found or [Failure(domain, "rejected") for domain in evaluator.goal]


def _requests(evaluator: Any, domain: str, exchanges: Sequence[Exchange]) -> Iterator[Failure]:
    made = {tuple(act[:3]) for exchange in exchanges for act in exchange.user_acts}
    heard = {tuple(act[:3]) for exchange in exchanges for act in exchange.tracked_acts}
    unanswered = evaluator.domain_reqt_inform_analyze(domain)[4]
    for slot in sorted(slot_name(field) for _, _, field in unanswered):
        act = "request", domain, slot
        fate = "never made" if act not in made else "unanswered" if act in heard else "not tracked"
        yield Failure(domain, f"request {fate}", slot)


def _booking(evaluator: Any, domain: str) -> Iterator[Failure]:
    goal, record = evaluator.goal[domain], evaluator.booked[domain]
    if not goal.get("book"):
        return
    if not record:
        yield Failure(domain, "no booking")
    elif isinstance(record, dict):
        for field, value in goal["info"].items():
            if not _is_among(record, evaluator.database.query(domain, [(field, value)])):
                yield Failure(domain, "booking misses the goal", slot_name(field))
        for detail, value in goal["book"].items():
            if evaluator.booked_states[domain].get(f"book {detail}", "") != value:
                yield Failure(domain, "wrong booking detail", f"book {detail}")


def _answers(evaluator: Any, domain: str) -> Iterator[Failure]:
    """The evaluator has written the system's answers into its goal."""
    goal, record = evaluator.goal[domain], evaluator.booked[domain]
    wanted = list(goal.get("info", {}).items())
    fitting = evaluator.database.query(domain, [*wanted, *goal.get("reqt", {}).items()])
    is_booked = goal.get("book") and isinstance(record, dict)
    if not evaluator.database.query(domain, wanted):
        yield Failure(domain, "impossible goal")
    elif not fitting or (is_booked and not _is_among(record, fitting)):
        yield Failure(domain, "answers miss the goal")


def _is_among(record: dict[str, Any], records: list[dict[str, Any]]) -> bool:
    return any(other["Ref"] == record["Ref"] for other in records)
