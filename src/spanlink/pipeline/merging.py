"""Merging entities: each group of mentions joins an entity that is known so far, or starts one.

In the first round a group is a name or a noun phrase, with the pronouns that hang on it. It joins
no entity of another name, so neither a pronoun nor one mistake can chain two people. In the second
round the groups are the first round's entities, the largest first, and all their links count at
once. A group is compared with a few entities only, so the time is linear in the text's length.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from spanlink.document import Document, Span
from spanlink.pipeline.backend import Floats
from spanlink.pipeline.clues import MODIFIER, Clue
from spanlink.pipeline.decoding import CERTAIN, Choice, best_links, components
from spanlink.pipeline.namesakes import Namesakes, are_rivals
from spanlink.pipeline.profiles import Profile, Profiler
from spanlink.pipeline.reading import ScoredWords
from spanlink.pipeline.voices import without_links_to, without_self_address

NEEDED_READS = ("tags", "trees", "mentions", "genders")

_LEAST_LINK = 0.01  # the probability from which a link pairs two groups
_LEAST_PULL = 0.2  # below this mass, and with no shared clue, a merger hardly ever says yes
_MAX_HOLDERS = 3  # a shared clue pairs a group with so many entities: the latest that have it
_CAUTION = 0.25  # in the second round, a score must beat this times the log of its group's size
_FARTHEST = 100  # sentences. Labelled texts are too short to teach about longer distances


class Question(NamedTuple):
    """Which of some entities a group of mentions belongs to, if any."""

    group: Profile
    entities: Sequence[Profile]
    features: Floats  # [n_entities, n_features]. Column 0 is the linker's own score


def merge_entities(
    document: Document,
    choices: Sequence[Choice],
    words: ScoredWords,
    answer: Callable[[Question], Floats],
    *,
    ties: Sequence[tuple[Span, Span]] = (),
    aside: Collection[Span] = (),
    bias: float = 0,
    linker_share: float = 0,
) -> list[Choice]:
    """The choices, with the merger's links in place of those of names and noun phrases.

    Args:
        document: The text.
        choices: The linker's, in text order.
        words: What the reading heads found.
        answer: Scores each entity of a question against a new one, which scores 0.
        ties: Each takes the place of its first mention's link.
        aside: Mentions that keep their own links, and to which no other may link.
        bias: Added to the first round's scores. A mistake in the second would cost far more.
        linker_share: How much of the first round's scores is the linker's own. A merger that has
            learned from weaker linkers trusts this one too little. Two names, which that round
            keeps apart, get this share in the second.
    """

    def first_answer(question: Question) -> Floats:
        own = question.features[:, 0]
        mixed = (1 - linker_share) * answer(question) + linker_share * own + bias
        return np.asarray(mixed, np.float32)

    def second_answer(question: Question) -> Floats:
        scored = zip(question.entities, (scores := answer(question)).tolist(), strict=True)
        leads = [evidence.linkers_lead(question.group, entity, score) for entity, score in scored]
        return np.asarray(scores + linker_share * np.array(leads), np.float32)

    choices = without_self_address(document, choices, words)
    set_aside = {choice.span: choice for choice in choices if choice.span in aside}
    choices = [without_links_to(choice, aside) for choice in choices if choice.span not in aside]
    by_span = {span: Choice(span, CERTAIN, {}, 1) for span in chain(*ties)}
    by_span |= {choice.span: choice for choice in choices}
    links, read = best_links(choices), words.mentions or {}
    linked = {*links, *links.values(), *chain(*ties)}
    likely = {
        span: by_span[span]
        for span in sorted(by_span)
        if span in linked or read.get(span, 0) > 0.5 or by_span[span].mention_score > 0
    }
    by_span |= set_aside
    if not likely:
        return [by_span[span] for span in sorted(by_span)]

    profiler, tied = Profiler(document, list(likely.values()), words), dict(ties)
    kept = {span: links[span] for span in links if span in profiler.pronouns and span not in tied}
    by_span |= {span: by_span[span]._replace(options={}) for span in links if span not in kept}
    groups = _grouped(profiler.profiles, [*kept.items(), *ties])
    evidence = _Evidence(document, likely, profiler)
    first, second = _Round(evidence, is_second=False), _Round(evidence, is_second=True)
    merged = list(first.run(groups, first_answer))
    entities = (entity for entity in first.entities if len(entity.spans) > 1 or entity.name)
    merged += second.run(_ranked(entities, profiler.namesakes), second_answer)
    for span, options in merged:
        by_span[span] = by_span[span]._replace(options=options, unlinked=0)
    return [by_span[span] for span in sorted(by_span)]


def _ranked(entities: Iterable[Profile], namesakes: Namesakes) -> list[Profile]:
    """The largest first, each followed by those with a fuller form of its name, in text order.

    So a short name that two people share goes to the first for whom the text spells it out.
    """
    by_size = sorted(entities, key=lambda entity: -len(entity.spans))
    bearer_of = {name: entity for entity in reversed(by_size) for name in entity.names}
    ranked: dict[Profile, None] = {}
    for entity in by_size:
        fuller = namesakes.fuller_than(entity.name) if entity.name else []
        ranked |= dict.fromkeys([entity, *filter(None, map(bearer_of.get, fuller))])
    return list(ranked)


def _grouped(mentions: Iterable[Profile], links: Iterable[tuple[Span, Span]]) -> list[Profile]:
    first_of = components(links)
    groups: dict[Span, Profile] = {}
    for mention in mentions:
        (span,) = mention.spans
        if (group := groups.setdefault(first_of.get(span, span), mention)) is not mention:
            group.absorb(mention)
    return list(groups.values())


class _Evidence:
    """What both rounds know of the likely mentions."""

    def __init__(self, document: Document, choices: dict[Span, Choice], profiler: Profiler) -> None:
        self.choices, self.profiler = choices, profiler
        self.sentences = {span: document.sentence_of(span.start) for span in choices}
        # The linker's probabilities, from both ends of each link.
        self.links: dict[Span, list[tuple[Span, float]]] = {span: [] for span in choices}
        for span, _, options, _ in choices.values():
            for antecedent, probability in options.items():
                if probability >= _LEAST_LINK and antecedent in choices:
                    self.links[span].append((antecedent, probability))
                    self.links[antecedent].append((span, probability))

    def linkers_lead(self, one: Profile, other: Profile, score: float) -> float:
        """By how much the linker's own score for two named groups beats `score`, if it does.

        That rests on one link, so it counts for less the more often both groups are named.
        """
        if not (n_named := min(sum(group.names.values()) for group in (one, other))):
            return 0
        earlier, later = sorted((one, other), key=lambda group: group.spans[0])
        options = self.choices[later.spans[0]].options
        mass = sum(probability for span, probability in options.items() if earlier.holds(span))
        own = math.log((mass + _LEAST_LINK) / (1 - mass + _LEAST_LINK))
        return max(0, own - score) / n_named


class _Round:
    def __init__(self, evidence: _Evidence, *, is_second: bool) -> None:
        self._evidence, self._is_second = evidence, is_second
        self.entities: list[Profile] = []
        self._entity_of: dict[Span, Profile] = {}
        self._holders: dict[Clue, dict[Profile, None]] = defaultdict(dict)  # the latest last
        self._totals: dict[Clue, int] = defaultdict(int)

    def run(
        self, groups: Iterable[Profile], answer: Callable[[Question], Floats]
    ) -> Iterator[tuple[Span, dict[Span, float]]]:
        """Place each group in turn. Yields each mention that gets a link, and its options."""
        for group in groups:
            entity = group
            if question := self._question(group):
                scores = answer(question).tolist()
                least = _CAUTION * math.log(len(group.spans)) if self._is_second else 0
                if (best := max(scores)) > least:
                    entity = question.entities[scores.index(best)]
                    probability = 1 / sum(math.exp(score - best) for score in (0, *scores))
                    yield self._link(group, entity, probability)
            self._add(group, entity)

    def _add(self, group: Profile, entity: Profile) -> None:
        if entity is group:
            self.entities.append(group)
        else:
            entity.absorb(group)
        self._entity_of.update(dict.fromkeys(group.spans, entity))
        for clue, count in group.clues.items():
            self._totals[clue] += count
            if clue[0] < MODIFIER:
                (holders := self._holders[clue]).pop(entity, None)
                holders[entity] = None

    def _link(
        self, group: Profile, entity: Profile, probability: float
    ) -> tuple[Span, dict[Span, float]]:
        """The first mention of the later group, and its options among the earlier one's."""
        earlier, later = (group, entity) if group.spans[0] < entity.spans[0] else (entity, group)
        first = later.spans[0]
        options = {
            s: p for s, p in self._evidence.choices[first].options.items() if earlier.holds(s)
        }
        options = options or {earlier.nearest_before(first): 1}
        total = sum(options.values())
        return first, {span: probability * p / total for span, p in options.items()}

    def _question(self, group: Profile) -> Question | None:
        pulls, unlinked = self._pulls(group)
        holders = (self._holders.get(clue) for clue in group.clues)
        sharing = (islice(reversed(held), _MAX_HOLDERS) for held in holders if held)
        alike = dict.fromkeys(chain(*sharing))
        entities = list(pulls | alike)
        if group.name and self._is_second:
            entities = [entity for entity in entities if not are_rivals(group.names, entity.names)]
        elif group.name:
            entities = [
                entity for entity in entities if not entity.names or group.name in entity.names
            ]
        if not any(entity in alike or sum(pulls[entity]) >= _LEAST_PULL for entity in entities):
            return None
        outward = _LEAST_LINK + sum(map(sum, pulls.values()))
        by_links = [self._by_links(group, e, pulls[e], unlinked, outward) for e in entities]
        features = self._evidence.profiler.compare(group, entities, by_links, self._totals)
        return Question(group, entities, features)

    def _pulls(self, group: Profile) -> tuple[dict[Profile, list[float]], float]:
        """The linker's mass between a group and each entity, and its phrases' mass on the dummy.

        An entity's has three parts: from the group's phrases, from its pronouns, and to the group.
        """
        evidence, unlinked = self._evidence, _LEAST_LINK
        pulls: dict[Profile, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
        for span in group.spans:
            hangs_on = span in evidence.profiler.pronouns and span != group.spans[0]
            if not hangs_on:
                unlinked += evidence.choices[span].unlinked
            for other, probability in evidence.links[span]:
                if entity := self._entity_of.get(other):
                    pulls[entity][2 if other > span else int(hangs_on)] += probability
        return pulls, unlinked

    def _by_links(
        self, group: Profile, entity: Profile, pulls: list[float], unlinked: float, outward: float
    ) -> list[float]:
        """The features of two groups' links and places. `outward` is the mass to all entities."""
        first, size, sentences = group.spans[0], len(group.spans), self._evidence.sentences
        nearest = entity.nearest_before(first)
        distance = min(abs(sentences[first] - sentences[nearest]), _FARTHEST)
        return [
            math.log((pulls[0] + _LEAST_LINK) / unlinked),
            math.log(unlinked / size),
            pulls[0] / (unlinked + outward),
            sum(pulls) / outward,
            *map(math.log1p, pulls),
            math.log(sum(pulls) / size + _LEAST_LINK),
            math.log1p(distance),
            distance == 0,
            nearest.overlaps(first),
            self._is_second,
        ]
