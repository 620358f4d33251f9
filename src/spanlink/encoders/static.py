"""Word vectors that ignore context, such as GloVe's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from spanlink.document import Document
from spanlink.encoders.transformer import TransformerEncoder
from spanlink.files import read_json
from spanlink.formats.vectors import read_vectors
from spanlink.writing import write_json


class StaticVectors(nn.Module):
    def __init__(self, words: Sequence[str], table: Tensor) -> None:
        super().__init__()
        self.words = list(words)
        self.size = table.shape[1]
        self.table = nn.Parameter(table, requires_grad=False)
        self._rows = {word: row for row, word in reversed(list(enumerate(words)))}

    @classmethod
    def from_file(cls, path: Path) -> Self:
        words, vectors = zip(*read_vectors(path), strict=True)
        return cls(words, torch.from_numpy(np.stack(vectors)))

    @classmethod
    def from_embeddings(cls, encoder: TransformerEncoder) -> Self:
        """The table that a transformer looks its subwords up in."""
        vocabulary = encoder.tokenizer.get_vocab()
        words = sorted(vocabulary, key=vocabulary.__getitem__)
        table = torch.as_tensor(encoder.transformer.get_input_embeddings().weight).detach()
        return cls(words, table[[vocabulary[word] for word in words]] / table.std())

    def save_within(self, folder: Path) -> None:
        """Write all but the table, which is among the model's weights."""
        write_json(folder / "vocabulary.json", {"size": self.size, "words": self.words})

    @classmethod
    def restore(cls, folder: Path) -> Self:
        content = read_json(folder / "vocabulary.json")
        return cls(content["words"], torch.empty(len(content["words"]), content["size"]))

    def encode_document(self, document: Document) -> Tensor:
        return self.forward(document.words)

    def fill_cache(self, document: Document) -> None:
        """Cache nothing, since looking a word up is faster than any cache."""

    def forward(self, words: Sequence[str]) -> Tensor:
        """Look each word up as written, else in lower case, else give zeros; [n_words, size]."""
        found = [self._rows.get(word, self._rows.get(word.lower(), -1)) for word in words]
        rows = torch.tensor(found, device=self.table.device)
        return self.table[rows] * (rows >= 0)[:, None]
