"""Write a spaCy pipeline's word vectors in GloVe's format, for model=mention_scorer_glove.

Only GAP's words are written. The scores are those of the whole table, from a far smaller file.
"""

import argparse
from pathlib import Path

import spacy

from spanlink.corpora import SPLITS, load_split
from spanlink.writing import write_text

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline", help="such as en_core_web_md")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    vocabulary = spacy.load(arguments.pipeline).vocab
    words = {word for split in SPLITS for row in load_split("gap", split) for word in row.words}
    known = filter(vocabulary.has_vector, sorted(words | set(map(str.lower, words))))
    lines = (" ".join([word, *map(str, vocabulary.get_vector(word))]) + "\n" for word in known)
    write_text(arguments.output, "".join(lines))
