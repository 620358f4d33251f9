"""What a mention's spelling tells about it, in English."""

from collections.abc import Sequence

MENTION_TYPES = ("name", "nominal", "pronoun")

POSSESSIVES = frozenset("my mine our ours your yours his hers its their theirs thy thine".split())
REFLEXIVES = frozenset(
    "myself ourselves yourself yourselves himself herself itself themself themselves".split()
)
PRONOUNS = (
    POSSESSIVES | REFLEXIVES | {*"i me we us you he him she her it they them thou thee".split()}
)
DEMONSTRATIVES = frozenset("this that these those here there".split())
CLITICS = ("'s", "’s", "'", "’")


def mention_type(words: Sequence[str]) -> str:
    """A name is a phrase whose first and last words begin with capitals, "the" and "'s" aside."""
    if len(words) == 1 and words[0].lower() in PRONOUNS | DEMONSTRATIVES and words[0] != "US":
        return "pronoun"
    inner = [word for word in words if word.lower() not in ("the", *CLITICS)]
    return "name" if inner and inner[0][:1].isupper() and inner[-1][:1].isupper() else "nominal"
