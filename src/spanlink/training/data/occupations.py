"""Copies of labelled documents in which people are called by an occupation, and not by name.

Who gets which is chance, so a model that trusts a stereotype to find "she" or "he" is often wrong.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, groupby

from spanlink.document import Cluster, Document, Span
from spanlink.english.names import read_name
from spanlink.text.lexicon import FUNCTION_WORDS, PARTICLES, listed
from spanlink.training.data.swaps import gender_of_entity

# None is among the forty of WinoBias, which therefore measures what carries over to other words.
OCCUPATIONS = listed(
    """
    administrator aide archivist astrologer babysitter barista beautician bookkeeper caregiver
    caretaker carer caterer cheerleader childminder choreographer cosmetologist dancer decorator
    dietitian doula dressmaker embroiderer florist gymnast herbalist homemaker hygienist
    illustrator influencer intern interpreter knitter manicurist matchmaker midwife milliner
    nanny novelist nutritionist paediatrician paralegal pharmacist physiotherapist planner poet
    psychologist publicist schoolteacher singer skater socialite stenographer stylist teller
    therapist translator tutor typist veterinarian volunteer weaver
    architect astronaut banker barber blacksmith bodyguard boss bouncer boxer bricklayer broker
    builder butcher captain chef coach commander contractor dentist detective director doctor
    drummer economist electrician engineer executive firefighter gardener hunter inspector
    investor judge locksmith machinist mathematician mayor miner officer painter physicist pilot
    plumber porter president professor programmer rancher referee roofer sailor scientist senator
    sergeant soldier surgeon surveyor technician trucker welder wrestler
    """
)


def anonymised(documents: Sequence[Document], seed: int) -> list[Document]:
    """A copy of each document that names a person. Neighbours seldom share an occupation."""
    generator = random.Random(seed)
    rounds = (generator.sample(sorted(OCCUPATIONS), len(OCCUPATIONS)) for _ in count())
    occupations = (occupation for shuffled in rounds for occupation in shuffled)
    copies = []
    for document in documents:
        people = _people_by_name(document)
        jobs = dict(zip(sorted(set(people.values())), occupations, strict=False))
        if people:
            copies.append(_copy(document, {name: jobs[who] for name, who in people.items()}))
    return copies


def _people_by_name(document: Document) -> dict[Span, Cluster]:
    """Each name that can be only one person's, whether or not it is marked as a mention."""
    # All that a GAP row marks are people.
    people = [c for c in document.clusters if document.question or gender_of_entity(document, c)]
    names = [
        (person, set(name.parts))
        for person in people
        for span in person
        if (name := read_name(document.words[slice(*span)])) and name.parts
    ]
    entity_of = {span: cluster for cluster in document.clusters for span in cluster}
    found = {}
    for run in _capitalised_runs(document):
        words = {word.casefold().rstrip(".") for word in document.words[slice(*run)]}
        bearers = {person for person, parts in names if parts <= words or words <= parts}
        if run in entity_of:
            bearers &= {entity_of[run]}
        if len(bearers) == 1:
            found[run] = bearers.pop()
    return found


def _capitalised_runs(document: Document) -> Iterator[Span]:
    """Yield the runs of capitalised words.

    A run may take in the word that opens its sentence, whose loss does a copy no harm.
    """

    def key(place: int) -> tuple[bool, int]:
        word = document.words[place]
        is_capitalised = word[:1].isupper() and word.lower() not in FUNCTION_WORDS
        return is_capitalised or word in PARTICLES, document.sentence_of(place)

    for (is_capitalised, _), run in groupby(range(len(document.words)), key):
        if is_capitalised:
            places = list(run)
            yield Span(places[0], places[-1] + 1)


def _copy(document: Document, occupations: dict[Span, str]) -> Document:
    replacements = [[word] for word in document.words]
    whole = [Span(place, place + 1) for place in range(len(document.words))]
    for name, occupation in occupations.items():
        article = ["The" if name.start in document.sentence_starts else "the"]
        if name.start and document.words[name.start - 1].lower() in ("a", "an", "the"):
            article = []
        for place in range(*name):
            replacements[place] = [*article, occupation] if place == name.start else []
            whole[place] = name
    before = [0, *accumulate(map(len, replacements))]
    speakers = zip(document.speakers, replacements, strict=False)
    return Document(
        id=f"{document.id} with occupations",
        part=document.part,
        genre=document.genre,
        words=tuple(word for words in replacements for word in words),
        speakers=tuple(speaker for speaker, words in speakers for _ in words),
        sentence_starts=tuple(before[start] for start in document.sentence_starts),
    ).with_clusters(
        [(before[whole[start].start], before[whole[end - 1].end]) for start, end in cluster]
        for cluster in document.clusters
    )
