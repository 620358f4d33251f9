"""What is not prose in a text: Markdown's marks, HTML, code, addresses and citation marks."""

import re

from spanlink.document import Span
from spanlink.text.markdown import find_blocks
from spanlink.text.pages import add_html
from spanlink.text.places import Markup, blanked

_INLINE_CODE = re.compile(r"(?P<ticks>`{1,3})(?!`)(?:(?!\n\s*\n)[^`]){1,500}(?<!\s)(?P=ticks)")
_INLINE = re.compile(
    r"""
      (?P<verbatim>
          (?:\b(?:https?|ftp)://|\bwww\.)[^\s<>"`\]]*[^\s<>"`.,;:!?')\]*_]
        | (?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+
      )
    | (?P<skipped>
          ^[ \t]{0,3}\[[^\]\n]{1,99}\]:[ \t]*(?=\S*?(?:[/\#]|\.[a-z]))
            \S+(?:[ \t]+"[^\n]*)?(?=\s*$)                                     # a link's definition
        | ^[ \t]*(?:(?:>|\#{1,6}(?=\s)|[-*+•](?=[ \t]))[ \t]*)+(?:\[[ xX]\])? # a line's marks
        | ^[\[(]\d{1,2}(?::\d\d){1,2}[\])]                                    # a transcript's time
        | ^(?P<rule>[-=:|*_~`+ \t]{3,})(?=\r*$)
        | \[(?:\^\w+|(?:note\ )?\d{1,3}(?:[,–-]\ ?\d{1,3})*|[a-z]|[a-z]+\ needed)\](?![\w(]):?
        | !?\[(?=[^\]\n]{0,200}\][(\[][^\d^])                                 # a link's opening
        | \](?:\((?:[^()\s]|\([^()\s]*\)){0,2000}(?:\ +["'][^\n]{0,200}?["'])?\)
              |\[[^\]\d\n]{1,99}\])
        | (?<![\w*])(?:\*{1,3}|_{1,3}|~~)(?=[^\s*_]) | (?<=[^\s*_])(?:\*{1,3}|_{1,3}|~~)(?![\w*])
      )
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


def find_markup(text: str, *, is_page: bool) -> Markup:
    """Find the parts of a text that are no prose.

    In a web page, indentation and backticks mean nothing. Any other text may be Markdown.
    """
    markup = Markup()
    if not is_page:
        markup = find_blocks(text)
        code = _INLINE_CODE.finditer(blanked(text, markup.skipped))
        markup.verbatim += [Span(*found.span()) for found in code]
    add_html(markup, _without(markup, text), is_page=is_page)
    for found in _INLINE.finditer(_without(markup, text)):
        (markup.verbatim if found["verbatim"] else markup.skipped).append(Span(*found.span()))
        if found["rule"] and found["rule"].strip():
            markup.breaks.append(found.start())
        if found[0].startswith("]("):
            markup.addresses.append(Span(*found.span()))
    return markup


def _without(markup: Markup, text: str) -> str:
    """The text without what has been found so far. Inline code still holds a word's place."""
    return blanked(blanked(text, markup.verbatim, "\ufffc"), markup.skipped)
