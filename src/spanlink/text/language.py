"""Which language a text is in."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

from spanlink.text.lexicon import FUNCTION_WORDS, listed

# In log-likelihood. No sentence of OntoGUM's dev split gives another language such a lead.
_SURE_LEAD = 20
_N_STRETCHES, _STRETCH_WORDS = 10, 40  # of a long text, which stand for all of it
_ONLY_ENGLISH = FUNCTION_WORDS - listed(
    "a all am an as be been but by can do done down had has he her here i in into is me mine my "
    "no nor not of off on one or over per so to under us via was we were will"
)
_LOADING = threading.Lock()


def language_of(words: Sequence[str], expected: str) -> str:
    """The code of the words' language. It is `expected` unless they are surely in another."""
    sample = [word for word in _sample(words) if not any(mark in word for mark in "/@`")]
    if expected == "en" and _is_plainly_english(sample):
        return expected
    with _LOADING:
        identifier = _identifier()
    likelihoods = dict(identifier.rank(" ".join(sample).encode(errors="replace").decode()))
    best: str = max(likelihoods, key=likelihoods.__getitem__)
    lead = likelihoods[best] - likelihoods.get(expected, likelihoods[best])
    return best if lead > _SURE_LEAD and best != "zxx" else expected  # zxx: no language at all


def _sample(words: Sequence[str]) -> list[str]:
    step = max(_STRETCH_WORDS, len(words) // _N_STRETCHES)
    stretches = (words[start : start + _STRETCH_WORDS] for start in range(0, len(words), step))
    return [word[:40] for stretch in stretches for word in stretch]


def _is_plainly_english(words: Sequence[str]) -> bool:
    """Whether every tenth word is English alone. That spares most English texts the library,
    which takes half a second and 75 MB to load.
    """
    spelled = [word.lower() for word in words if word.isalpha()]
    return 10 * sum(word in _ONLY_ENGLISH for word in spelled) >= len(spelled)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
