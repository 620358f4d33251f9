"""A result as text, in each format that holds one document after another."""

from dataclasses import asdict, dataclass

from spanlink.formats import conll, conllu_writer
from spanlink.formats.jsonl import as_json
from spanlink.resolving.edits import MIN_SCORE
from spanlink.resolving.result import Result

ENDINGS = {
    "jsonl": "jsonl",
    "chunks": "jsonl",
    "conll": "conll",
    "conllu": "conllu",
    "resolved": "txt",
}


@dataclass(frozen=True, kw_only=True)
class Output:
    format: str
    pronouns_only: bool = False
    min_score: float = MIN_SCORE
    max_words: int = 200

    def text_of(self, result: Result, number: int) -> str:
        """A result in the output's format. `number` is its place in its file, from 1."""
        document, pronouns_only, min_score = result.document, self.pronouns_only, self.min_score
        if self.format == "resolved":
            lines = [
                result.resolve(pronouns_only=pronouns_only, min_score=min_score).removesuffix("\n")
            ]
        elif self.format == "jsonl":
            lines = [as_json(result.to_dict(pronouns_only=pronouns_only, min_score=min_score))]
        elif self.format == "chunks":
            lines = [
                as_json(
                    {
                        "id": document.name,
                        "chunk": place,
                        **asdict(chunk),
                        "fields": document.fields,
                    }
                )
                for place, chunk in enumerate(result.chunks(self.max_words, min_score=min_score))
            ]
        elif self.format == "conllu":
            lines = conllu_writer.lines_of(document, number)
        else:
            lines = list(conll.write([document]))
        return "".join(f"{line}\n" for line in lines)
