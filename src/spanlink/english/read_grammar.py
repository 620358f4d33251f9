"""A text's grammar as a model has read it: the Penn Treebank's tags, and Universal Dependencies."""

from collections.abc import Iterator
from functools import cached_property

from spanlink.document import Analysis, Document, Span
from spanlink.english.grammar import MAX_WORDS, QUANTIFIERS, TAKE_TWO, Grammar
from spanlink.text import lexicon

_LEFT_OUT = lexicon.listed("acl advcl appos parataxis ccomp xcomp nsubj cop mark vocative list")
_IN_A_NAME = lexicon.listed("flat compound fixed goeswith nummod dep")
_NO_LAST_WORDS = lexicon.listed("IN TO CC DT HYPH , : . `` '' -LRB- -RRB-")  # as tags


def has_english_grammar(analysis: Analysis) -> bool:
    """Whether an analysis has trees, and the Penn Treebank's tags."""
    tags = analysis.tags or ()
    return bool(analysis.parents) and any(tag.startswith(("NN", "PRP")) for tag in tags)


class ReadGrammar(Grammar):
    def __init__(self, document: Document, analysis: Analysis) -> None:
        super().__init__(document)
        assert analysis.tags
        assert analysis.parents
        assert analysis.relations
        self._tags, self._parents = analysis.tags, analysis.parents
        self._relations = [relation.partition(":")[0] for relation in analysis.relations]
        self._referents, self._empty = analysis.mentions or {}, analysis.empty or frozenset()

    def short_phrase(self, mention: Span, *, is_owner: bool, is_many: bool) -> Span | None:
        head, (start, last) = self._head_of(mention), self.without_clitic(mention)
        is_noun = self._tags[head].startswith("NN") or self.is_code(head)
        is_noun &= self.words[head].lower() != "one"  # "the red one" says no more than "it"
        if not is_noun or head >= last or self._opens_badly(Span(start, head)):
            return None
        end = self._end_of(head, Span(start, last), keeps_places=not is_owner)
        if end - start > MAX_WORDS - 2:
            end = self._end_of(head, Span(start, last), keeps_places=False)
        loses_member = any(self._is_conjunct(word, head) for word in range(end, last))
        has_marks = any(tag in ("``", "''", "-LRB-", "-RRB-", ":") for tag in self._tags[start:end])
        if end - start > MAX_WORDS or has_marks or (is_many and loses_member):
            return None
        return Span(start, end)

    def name_in(self, mention: Span, *, is_person: bool) -> Span | None:
        head, bare = self._head_of(mention), self.without_clitic(mention)
        is_person |= mention in self._referents and self._referents[mention].type == "person"
        is_person &= self._tags[head] != "NNPS"  # "the Ohio Senators" are not just "Senators"
        if is_person and not self.is_proper(head):  # "my friend, Bo"
            apposed = (w for w in range(head + 1, bare.end) if self._depends(w, head, "appos"))
            head = next(apposed, head)
        is_list = any(self._is_conjunct(word, head) for word in range(head, bare.end))
        if head >= bare.end or not self.is_proper(head) or (is_person and is_list):
            return None
        if is_person:
            name = self._personal_name(head, bare)
            is_owned = name.start > bare.start and self._tags[name.start - 1] in ("PRP$", "POS")
            return None if is_owned and name.end - name.start == 1 else name  # "your Dean"
        name = Span(bare.start, self._end_of(head, bare, keeps_places=False))
        # "Southern Italy" is not Italy, and "Rome's Metro" is known by its owner too.
        open_class = (
            w for w in range(*name) if self._tags[w][0] in "NJVR" or self._tags[w] == "PRP$"
        )
        is_whole = not any(self.words[word].islower() for word in open_class)
        return name if is_whole and self._tags[name.start] not in ("CD", "PRP$") else None

    def is_proper(self, word: int) -> bool:
        return self._tags[word].startswith("NNP") and not self.words[word].islower()

    def is_number(self, word: int) -> bool:
        return self._tags[word] == "CD"

    def is_plural(self, phrase: Span) -> bool:
        head = self._head_of(phrase)
        is_list = any(self._is_conjunct(word, head) for word in range(head, phrase.end))
        return is_list or self._tags[head] in ("NNS", "NNPS")

    def keeps_capital(self, phrase: Span) -> bool:
        word = self.words[phrase.start]
        if self.is_proper(phrase.start) or word in self._capitalised_words:
            return True
        # No tag tells "Swedish" from "Young".
        return self._tags[phrase.start] == "JJ" and word.lower() not in self.lower_case_words

    def is_empty(self, pronoun: int) -> bool:
        return pronoun in self._empty or self._relations[pronoun] == "expl"

    def is_owner(self, pronoun: int) -> bool | None:
        word = self.words[pronoun].lower()
        if word != "her":
            return word in lexicon.POSSESSIVES
        if self._tags[pronoun] != "PRP$":
            return False
        return None if pronoun and self.words[pronoun - 1].lower() in TAKE_TWO else True

    def verb_shows_number(self, pronoun: int) -> bool:
        """The verbs of a whole sentence count, since one subject may have several."""
        sentence = self.document.sentence_around(pronoun)
        return any(
            self._tags[word] == "VBP" or self.words[word].lower() == "were"
            for word in range(max(sentence.start, pronoun - 2), sentence.end)
        )

    def _head_of(self, span: Span) -> int:
        if span in self._referents:
            return self._referents[span].head
        leaving = (w for w in range(*span) if not span.start <= self._parents[w] < span.end)
        nouns = (word for word in leaving if self._tags[word].startswith("NN"))
        return next(nouns, span.end - 1)

    def _opens_badly(self, before_head: Span) -> bool:
        """Whether a phrase speaks of no one in particular, or is more than a noun phrase."""
        first = before_head.start
        is_clause = not {"nsubj", "cop", "reparandum"}.isdisjoint(
            self._relations[slice(*before_head)]
        )
        is_quantified = self.words[first].lower() in QUANTIFIERS and not self.is_proper(first)
        return is_clause or is_quantified or self._tags[first] in ("IN", "TO", "CC")

    def _end_of(self, head: int, mention: Span, *, keeps_places: bool) -> int:
        """Where the phrase around a head ends, once clauses and asides are left out."""
        end = head + 1
        while end < mention.end and self._stays(end, head, keeps_places):
            end += 1
        while end > head + 1 and self._tags[end - 1] in _NO_LAST_WORDS:
            end -= 1
        return end

    def _stays(self, word: int, head: int, keeps_places: bool) -> bool:
        if self._tags[word] == "PRP":  # "the island itself"
            return False
        way = list(self._way_up(word, head))
        if self._parents[way[-1]] != head:  # the tree and the mention disagree
            return self._tags[word] in ("HYPH", ",") or (self.is_proper(word) and word == head + 1)
        relations = {self._relations[step] for step in way}
        is_place = self._relations[word] == "case" and self._tags[word] != "POS"
        is_place &= (
            self.words[word].lower() != "of" and self._relations[self._parents[word]] != "flat"
        )
        is_aside = self._tags[word] == "-LRB-" or self._relations[way[-1]] in ("advmod", "amod")
        is_aside |= self.words[word] == "," and self._relations[way[-1]] not in ("conj", "punct")
        return not (relations & _LEFT_OUT or is_aside or (is_place and not keeps_places))

    def _way_up(self, word: int, head: int) -> Iterator[int]:
        """Yield a word and its ancestors, as far as they follow the head and make no cycle."""
        passed = set()
        while word > head and word not in passed:
            yield word
            passed.add(word)
            word = self._parents[word]

    def _personal_name(self, head: int, mention: Span) -> Span:
        """A person's name, with the word before it if it is a lone one, as in "Mrs Hale"."""
        start, end = head, head + 1
        while end < mention.end and (
            self.is_proper(end) or self._is_within_name(end, head, mention)
        ):
            end += 1
        is_lone = end == head + 1
        while start > mention.start and self.is_proper(start - 1):
            if self._relations[start - 1] != "flat" and not (is_lone and start == head):
                break
            start -= 1
        has_article = start > mention.start and self.words[start - 1].lower() == "the"
        return Span(start - has_article, end)

    def _is_within_name(self, word: int, head: int, mention: Span) -> bool:
        is_joint = self._relations[word] in _IN_A_NAME or self._tags[word] == "HYPH"
        is_joint |= self.words[word] in lexicon.PARTICLES
        is_joint |= self.words[word] == "of" and word == head + 1  # "the Duke of Kent"
        return is_joint and word + 1 < mention.end and self.is_proper(word + 1)

    def _is_conjunct(self, word: int, head: int) -> bool:
        return self._depends(word, head, "conj")

    def _depends(self, word: int, head: int, relation: str) -> bool:
        return self._parents[word] == head and self._relations[word] == relation

    @cached_property
    def _capitalised_words(self) -> set[str]:
        """Those that have a capital within a sentence, and never lack it."""
        return {
            word
            for place, word in enumerate(self.words)
            if word.istitle() and word.lower() not in self.lower_case_words
            if not self.opens_sentence(place)
        }
