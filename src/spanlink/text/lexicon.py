"""Closed classes of English words, and what a mention's spelling tells about it."""

from collections.abc import Sequence


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


MENTION_TYPES = ("name", "nominal", "pronoun")
CLITICS = ("'s", "’s", "'", "’")

MASCULINE = listed("he him his himself")
FEMININE = listed("she her hers herself")
NEUTER = listed("it its itself")
PLURAL = listed("they them their theirs themselves themself")
FIRST_PERSON = listed("i me my mine myself")
SECOND_PERSON = listed("you your yours yourself")
POSSESSIVES = listed("my mine our ours your yours his hers its their theirs thy thine")
# Not "I" or "you", whose verbs would no longer agree, and no reflexives.
REPLACEABLE = listed("he him his she her hers it its they them their theirs")
PRONOUNS = (MASCULINE | FEMININE | NEUTER | PLURAL | FIRST_PERSON | SECOND_PERSON) | listed(
    "we us our ours ourselves yourselves thou thee thy thine this that these those here there"
)
DETERMINERS = listed(
    "a an the this that these those some any no each every all both several many few another "
    "one two three four five"
)
PREPOSITIONS = listed(
    "about above across after against along among around as at before behind below beneath beside "
    "between beyond by despite down during for from in including inside into like near of off on "
    "onto out outside over per since through throughout to toward towards under until up upon "
    "via with within without"
)
CONJUNCTIONS = listed("and or but nor so if because although though while whether than unless")
RELATIVES = listed("who whom whose which that where when why how what whoever whatever")
AUXILIARIES = listed(
    "am is was are were be been being has had have having do does did not n't "
    "will would shall can could should may might must"
)
PARTICLES = listed("de del della di du da la le van von der den bin al el")  # within names
FUNCTION_WORDS = PRONOUNS | DETERMINERS | PREPOSITIONS | CONJUNCTIONS | RELATIVES | AUXILIARIES


def mention_type(words: Sequence[str]) -> str:
    """Whether a mention is a pronoun, a name or another phrase.

    A name is a phrase whose first and last words begin with capitals, "the" and "'s" aside.
    """
    if len(words) == 1 and words[0].lower() in PRONOUNS and words[0] != "US":
        return "pronoun"
    inner = [word for word in words if word.lower() not in ("the", *CLITICS)]
    return "name" if inner and inner[0][:1].isupper() and inner[-1][:1].isupper() else "nominal"


def without_clitic(words: tuple[str, ...]) -> tuple[str, ...]:
    return words[:-1] if len(words) > 1 and words[-1].lower() in CLITICS else words
