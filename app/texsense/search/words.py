"""Reads "fine, very regular, not directional" as attribute values and colours."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from statistics import fmean
from typing import NamedTuple, TypedDict

from texsense.errors import BadInput
from texsense.ratings.attributes import HIGHEST, LOWEST, Attribute, key_for
from texsense.search import vocabulary
from texsense.search.vocabulary import Modifier

# How far from the middle a plain word is, and how far "more" moves, in points.
_PLAIN_REACH, _STEP = 3.0, 2.0
_LONGEST_PHRASE = 8
_MIDDLE = (LOWEST + HIGHEST) / 2


class Word(NamedTuple):
    values: Mapping[str, float]
    # "Finer" holds its own "more".
    inflection: Modifier | None = None


class ColourWord(NamedTuple):
    name: str


class Wish(NamedTuple):
    phrase: str
    key: str
    # From the middle of the scale or, for a move, from where the attribute stood.
    shift: float
    is_move: bool
    is_said: bool


@dataclass
class Reading:
    wishes: list[Wish] = field(default_factory=list)
    colours: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)


class Entry(TypedDict):
    word: str
    values: Mapping[str, float]


class Vocabulary(TypedDict):
    items: list[Entry]
    modifiers: list[str]


# None is filler.
_Term = Word | ColourWord | Modifier | None


def read_words(text: str, attributes: Sequence[Attribute]) -> Reading:
    terms, reading = _terms(tuple(attributes)), Reading()
    for sentence in re.split(r"[,;.!?\n]", text):
        for is_break, clause in groupby(_phrases(sentence, terms), vocabulary.BREAKS.__contains__):
            if not is_break:
                _read_clause(list(clause), terms, reading)
    return reading


def values_for(wishes: Sequence[Wish], start: Mapping[str, float]) -> dict[str, float]:
    """`start` with the wishes applied. What a word says outweighs what another suggests."""
    values = dict(start)
    for key in dict.fromkeys(wish.key for wish in wishes):
        own = [wish for wish in wishes if wish.key == key]
        own = [wish for wish in own if wish.is_said] or own
        places = [wish for wish in own if not wish.is_move]
        _refuse_opposites([wish for wish in places if wish.is_said])
        value = start.get(key, _MIDDLE)
        if places:
            value = _MIDDLE + fmean(wish.shift for wish in places)
        value += sum(wish.shift for wish in own if wish.is_move)
        values[key] = round(min(max(value, LOWEST), HIGHEST), 2)
    return values


def describe_vocabulary(attributes: Sequence[Attribute]) -> Vocabulary:
    words = sorted(_known_words(attributes).items())
    items: list[Entry] = [{"word": word, "values": values} for word, values in words]
    return {"items": items, "modifiers": list(vocabulary.MODIFIERS)}


def _known_words(attributes: Sequence[Attribute]) -> dict[str, Mapping[str, float]]:
    """The vocabulary, with the names and the poles' words of the library's own attributes."""
    built_in = {key for values in vocabulary.WORDS.values() for key in values}
    custom = [attribute for attribute in attributes if attribute.key not in built_in]
    low, high = _MIDDLE - _PLAIN_REACH, _MIDDLE + _PLAIN_REACH
    poles = [
        (_spaced(pole), {attribute.key: value})
        for attribute in custom
        for pole, value in ((attribute.low, low), (attribute.high, high))
    ]
    uses = Counter(pole for pole, _ in poles)
    grammar = {*vocabulary.MODIFIERS, *vocabulary.FILLER, *vocabulary.BREAKS, *vocabulary.COLOURS}
    free = {
        pole: values
        for pole, values in poles
        if uses[pole] == 1 and pole not in grammar and set(pole.split()) - grammar
    }
    names = {
        _spaced(attribute.key): {attribute.key: low if attribute.runs_against_its_name else high}
        for attribute in custom
    }
    return {**free, **vocabulary.WORDS, **names}


@lru_cache(4)
def _terms(attributes: tuple[Attribute, ...]) -> dict[str, _Term]:
    terms: dict[str, _Term] = {}
    for word, values in vocabulary.WORDS.items():
        for stem in _stems(word):
            terms[f"{stem}er"] = Word(values, vocabulary.MODIFIERS["more"])
            terms[f"{stem}est"] = Word(values, vocabulary.MODIFIERS["very"])
    terms |= dict.fromkeys([*vocabulary.FILLER, *vocabulary.ALTERNATIVES])
    terms |= vocabulary.MODIFIERS
    terms |= {word: ColourWord(name) for word, name in vocabulary.COLOURS.items()}
    return terms | {word: Word(values) for word, values in _known_words(attributes).items()}


def _stems(word: str) -> set[str]:
    """What -er and -est may follow: fin-e, grain-y as graini, flat as flatt."""
    return {re.sub("y$", "i", word.removesuffix("e")), word + word[-1]}


def _spaced(text: str) -> str:
    return key_for(text).replace("_", " ")


def _phrases(clause: str, terms: Mapping[str, _Term]) -> Iterator[str]:
    """The longest known phrase at each place, or else one word."""
    words = _spaced(re.sub("(?i)\\w+n['\u2019]t\\b", "not", clause)).split()
    while words:
        longest = min(len(words), _LONGEST_PHRASE)
        length = next((n for n in range(longest, 1, -1) if " ".join(words[:n]) in terms), 1)
        yield " ".join(words[:length])
        del words[:length]


def _read_clause(phrases: Sequence[str], terms: Mapping[str, _Term], reading: Reading) -> None:
    pending: list[str] = []
    last: list[str] = []
    for number, phrase in enumerate(phrases):
        term = terms.get(phrase)
        if phrase in terms and term is None:
            continue
        if isinstance(term, Modifier):
            pending.append(phrase)
            continue
        if number and phrases[number - 1] in vocabulary.ALTERNATIVES:
            pending = last
        modifiers = [vocabulary.MODIFIERS[each] for each in pending]
        said = " ".join([*pending, phrase])
        if isinstance(term, Word) and (wishes := _wishes(said, term, modifiers)):
            reading.wishes += wishes
        elif isinstance(term, ColourWord) and not any(map(_takes_away, modifiers)):
            reading.colours.append(term.name)
        else:
            reading.unknown.append(said if term else phrase)
        pending, last = [], pending
    if pending:
        reading.unknown.append(" ".join(pending))


def _takes_away(modifier: Modifier) -> bool:
    return modifier.effect == "negates" or modifier.factor < 0


def _wishes(phrase: str, word: Word, modifiers: list[Modifier]) -> list[Wish]:
    """Empty for a negated move, such as "no finer", which names no value."""
    modifiers = [*modifiers, word.inflection] if word.inflection else modifiers
    negations = sum(modifier.effect == "negates" for modifier in modifiers)
    is_move = any(modifier.effect == "moves" for modifier in modifiers)
    if is_move and negations:
        return []
    factor = (-1) ** negations * math.prod(modifier.factor for modifier in modifiers)
    factor *= _STEP / _PLAIN_REACH if is_move else 1
    # What isn't striped may still be repetitive, so only the word's own attribute turns round.
    meanings = list(word.values.items())[: None if factor > 0 else 1]
    return [
        Wish(phrase, key, (value - _MIDDLE) * factor, is_move, is_said=number == 0)
        for number, (key, value) in enumerate(meanings)
    ]


def _refuse_opposites(wishes: Sequence[Wish]) -> None:
    low, high = (next((w for w in wishes if w.shift * side >= _STEP), None) for side in (-1, 1))
    if low and high:
        raise BadInput(
            f"{low.phrase!r} and {high.phrase!r} ask for opposite ends of {low.key}.",
            field="words",
            mend="Leave one out.",
        )
