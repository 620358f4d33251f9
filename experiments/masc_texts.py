"""Write MASC's words, from NLTK's `masc_tagged`, as JSON Lines for a teacher to label."""

import argparse
import json
import re
from pathlib import Path

# Not its news, some of which is in OntoNotes, nor genres that are mostly headers and fragments.
GENRES = (
    *("blog", "court-transcript", "debate-transcript", "essays", "face-to-face", "fiction"),
    *("govt-docs", "jokes", "journal", "letters", "non-fiction", "technical", "travel-guides"),
)


def words_of(tagged_sentence):
    """Without their tags. MASC cuts at a curly apostrophe, so `don ’ t` is mended to `do n’t`."""
    text = " ".join(token.rpartition("_")[0] for token in tagged_sentence.split())
    text = re.sub(r"n ’ t\b", " n’t", text)
    return re.sub(r" ’ (s|m|d|ll|re|ve)\b", r" ’\1", text).split()


def records(folder):
    for line in (folder / "categories.txt").read_text(encoding="utf-8").splitlines():
        name, genre = line.split()
        if genre in GENRES:
            lines = (folder / name).read_text(encoding="utf-8").splitlines()
            yield {"doc_key": name, "sentences": list(filter(None, map(words_of, lines)))}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    lines = "".join(json.dumps(record) + "\n" for record in records(arguments.folder))
    arguments.output.write_text(lines, encoding="utf-8")


if __name__ == "__main__":
    main()
