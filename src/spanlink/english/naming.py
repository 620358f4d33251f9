"""What to call an entity."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from spanlink.document import Document, Span
from spanlink.english.grammar import Grammar
from spanlink.english.guessed_grammar import GuessedGrammar
from spanlink.english.names import Name, gender_of_word, name_of, spelled_out
from spanlink.english.read_grammar import ReadGrammar, has_english_grammar
from spanlink.text import lexicon

_STRAY_SHARE = 0.05  # of the usual name's count. A rarer form may be another entity's
_FEW = 2  # mentions. A name that holds all words of the usual one is stray only with so few


@dataclass(frozen=True)
class Names:
    """The names of one entity."""

    words: Mapping[Span, Span]  # the words of the name of each mention that has one
    fullest: Span | None  # the first mention that has the entity's own name
    texts: Sequence[str]  # that name, and then the others, the most frequent first


class Namer:
    def __init__(self, document: Document) -> None:
        analysis, self._document = document.analysis, document
        self.grammar: Grammar = GuessedGrammar(document)
        if analysis and has_english_grammar(analysis):
            self.grammar = ReadGrammar(document, analysis)

    def names_of(self, cluster: Sequence[Span]) -> Names:
        """An entity's names. Its own is the fullest form of the most frequent one."""
        phrases = (self._document.phrase(span).lower() for span in cluster)
        is_person = not (lexicon.MASCULINE | lexicon.FEMININE).isdisjoint(phrases)
        found = ((span, self.grammar.name_in(span, is_person=is_person)) for span in cluster)
        words = {span: spelled_out(self._document, name) or name for span, name in found if name}
        mentions = defaultdict(list)
        for span, name in words.items():
            mentions[self._within_sentence(name)].append(span)
        if not mentions:
            return Names({}, None, [])
        names = {text: self._name(words[spans[0]]) for text, spans in mentions.items()}
        own = _fullest(names, Counter({text: len(spans) for text, spans in mentions.items()}))
        others = sorted(mentions, key=lambda text: -len(mentions[text]))
        acronyms = (text for name in words.values() for text in self._acronym_after(name))
        return Names(words, mentions[own][0], list(dict.fromkeys([own, *others, *acronyms])))

    def description_of(self, cluster: Sequence[Span]) -> str:
        """What to call an entity without a name: its speaker, or else its first noun phrase."""
        document = self._document
        said = (s.start for s in cluster if document.phrase(s).lower() in lexicon.FIRST_PERSON)
        if speakers := Counter(
            filter(None, (document.speakers[w] for w in said if document.speakers))
        ):
            return speakers.most_common(1)[0][0]
        first = first_phrase_of(document, cluster)
        short = self.grammar.short_phrase(first, is_owner=False, is_many=True)
        return self._within_sentence(short or self.grammar.without_clitic(first))

    def is_short_for(self, short: Span, full: Span) -> bool:
        """Whether one name stands for a fuller one, and for no other name of the text."""
        ours, theirs = self._name(short), self._name(full)
        if ours.abbreviates(theirs):
            return True
        if not ours.parts or not {*ours.parts} <= {*theirs.parts}:
            return False
        if "mrs" in ours.titles and "mrs" not in theirs.titles:  # "Eva Lund" may be her daughter
            return False
        bearers = [name for name in self._bearers[ours.parts[0]] if {*ours.parts} <= {*name.parts}]
        genders = {gender_of_word(title) for name in bearers for title in name.titles} - {""}
        are_alike = (
            {*name.parts} <= {*theirs.parts} or {*theirs.parts} <= {*name.parts} for name in bearers
        )
        return all(are_alike) and len(genders) < 2

    def is_shared(self, name: Span) -> bool:
        """Whether a name of one word ends several that have two parts or more."""
        own = self._name(name)
        if own.titles or len(own.parts) != 1:
            return False
        bearers = (other.parts for other in self._bearers[own.parts[0]])
        return len({parts[0] for parts in bearers if parts[1:][-1:] == own.parts}) > 1

    def _name(self, words: Span) -> Name:
        return name_of(self._document.words[slice(*words)])

    def _within_sentence(self, words: Span) -> str:
        first, space, rest = (text := self._document.spelled(words)).partition(" ")
        is_common = space and first.lower() in lexicon.DETERMINERS | lexicon.PRONOUNS - {"i", "us"}
        return f"{first.lower()} {rest}" if is_common else text

    def _acronym_after(self, name: Span) -> Iterator[str]:
        match self._document.words[name.end : name.end + 3]:
            case ("(", word, ")") if name_of([word]).abbreviates(self._name(name)):
                yield word

    @cached_property
    def _bearers(self) -> Mapping[str, set[Name]]:
        """All names of the text, whether they are mentions or not, by each of their parts."""
        bearers = defaultdict(set)
        for sentence in self._document.sentences:
            for is_proper, run in groupby(range(*sentence), self.grammar.is_proper):
                if is_proper:
                    name = name_of([self._document.words[word] for word in run])
                    for part in name.parts:
                        bearers[part].add(name)
        return bearers


def first_phrase_of(document: Document, cluster: Sequence[Span]) -> Span:
    """The first mention that is no pronoun, or else the first."""
    are_phrases = (
        s for s in cluster if lexicon.mention_type(document.words[slice(*s)]) != "pronoun"
    )
    return next(are_phrases, cluster[0])


def _fullest(names: Mapping[str, Name], counts: Counter[str]) -> str:
    """The fullest form of the most frequent name. `names` are in the order of the text."""
    ranked = [text for text, _ in counts.most_common()]
    usual, *_ = [text for text in ranked if names[text].parts] or ranked  # "Sir" alone is no name

    def is_form(text: str) -> bool:
        short, full = names[usual], names[text]
        is_stray = counts[text] < _STRAY_SHARE * counts[usual] and text != next(iter(names))
        if short.words <= full.words or short.abbreviates(full):
            return not is_stray or counts[text] > _FEW
        return {*short.parts} < {*full.parts} and not is_stray

    def fullness(text: str) -> tuple[int, bool]:
        # What stands before a whole name is a role, as in "Acme CEO Ida Lund".
        parts = names[text].parts
        endings = (other.parts for other in names.values() if len(other.parts) > 1)
        has_role = any(ending != parts == (*parts[: -len(ending)], *ending) for ending in endings)
        n_parts = 0 if has_role and text != usual else sum(len(part) > 1 for part in parts)
        return n_parts, n_parts == 1 and bool(names[text].titles)

    return max(filter(is_form, ranked), key=fullness)
