"""The bot's words. ConvLab's templates have no greeting or offer to book, and read badly."""

from itertools import groupby

from convlab.nlg import NLG

from jodem_pipelines.compat import Act

_GENERAL = {
    "greet": "I can find you a restaurant, a hotel, an attraction, a train or a taxi in Cambridge.",
    "reqmore": "Is there anything else I can help with?",
    "welcome": "You are welcome. Is there anything else?",
    "bye": "Goodbye, and enjoy your stay.",
}
_QUESTIONS = {
    "departure": "Where are you leaving from?",
    "destination": "Where are you going?",
    "day": "On which day do you travel?",
    "leave at": "When would you like to leave?",
    "book people": "For how many people shall I book?",
    "book day": "For which day?",
    "book time": "At what time?",
    "book stay": "For how many nights?",
}
_FACTS = {
    "area": "It is in the {}.",
    "food": "It serves {} food.",
    "stars": "It has {} stars.",
    "phone": "The phone number is {}.",
    "ref": "Your reference number is {}.",
    "train id": "The train is {}.",
    "leave at": "It leaves at {}.",
    "arrive by": "It arrives at {}.",
    "duration": "The journey takes {}.",
}
_NAMES = {"recommend": "I recommend {}.", "book": "I have booked {}.", "inform": "That is {}."}


class Replies(NLG):
    def generate(self, acts: list[Act]) -> str:
        sentences = []
        for (intent, domain), group in groupby(acts, key=lambda act: (act[0], act[1])):
            pairs = [(slot, value) for _, _, slot, value in group]
            if intent == "nooffer":
                wanted = ", ".join(f"{slot} {value}" for slot, value in pairs)
                sentences.append(f"Sorry, I have no {domain} with {wanted}. What else may I try?")
            else:
                sentences += (_sentence(intent, domain, *pair) for pair in pairs)
        return " ".join(sentences)


def _sentence(intent: str, domain: str, slot: str, value: str) -> str:
    if domain == "general":
        return _GENERAL.get(intent, _GENERAL["reqmore"])
    if intent == "offerbook":
        return "Shall I book it?"
    if intent == "request":
        return _QUESTIONS.get(slot, f"Which {slot} would you like?")
    if slot == "name" or intent == "book":
        name = value if slot != "name" else " ".join(map(str.capitalize, value.split()))
        return _NAMES.get(intent, _NAMES["inform"]).format(name)
    if value in ("?", "unknown"):
        return f"I do not know the {slot}."
    if slot == "choice":
        return f"I found {value} {domain}{'' if value == '1' else 's'}."
    if slot in ("parking", "internet"):
        return f"It has {'free' if value == 'yes' else 'no'} {slot}."
    if (domain, slot) == ("taxi", "type"):
        return f"I have booked a {value}."
    return _FACTS.get(slot, f"The {slot} is {{}}.").format(value)
