"""udapi, on which the official CorefUD scorer builds, reads our CoNLL-U.

It is under the GPL, so it runs in an environment of its own, which `make test` creates.
"""

import json
import subprocess
from pathlib import Path

import pytest

from spanlink.formats import read_documents
from support import DATA, ROOT, needs

PYTHON = ROOT / ".venv-udapi" / "bin" / "python"
NO_TREE = "Empty parent/head index"  # udapi's note on each row of raw text
READER = """
import json, sys, udapi
document = udapi.Document(sys.argv[1])
entities = [[[w.form for w in m.words] for m in e.mentions] for e in document.coref_entities]
texts = [[tree.text, tree.compute_text()] for tree in document.trees]
print(json.dumps({"entities": entities, "texts": texts}))
"""


@pytest.fixture
def predict(spanlink, load_resolver, shared_cache):
    def run(source):
        arguments = "--model", "fast", "--format", "conllu", "--output", "out.conllu"
        assert spanlink("predict", source, *arguments).status == 0
        done = subprocess.run([PYTHON, "-c", READER, "out.conllu"], capture_output=True, text=True)
        assert [line for line in done.stderr.splitlines() if NO_TREE not in line] == []
        read = json.loads(done.stdout)
        ours = [
            sorted(list(document.words[slice(*span)]) for span in cluster)
            for document in read_documents("out.conllu")
            for cluster in document.clusters
        ]
        assert ours
        assert sorted(map(sorted, read["entities"])) == sorted(ours)
        return read

    return run


@needs(PYTHON)
@needs(DATA)
def test_predictions_on_gum(predict):
    source = DATA / "gum/conllu/GUM_bio_byron.conllu"
    assert "Bridge=" in source.read_text()
    predict(source)


@needs(PYTHON)
def test_predictions_on_raw_text(predict):
    Path("my texts/deep").mkdir(parents=True)
    sentences = ["Lena lost her map, didn't she?", "Omar (her friend) found it."]
    for name in ("a.txt", "deep/b.txt"):
        Path("my texts", name).write_text("\n".join(sentences))
    assert predict("my texts")["texts"] == [[text, text] for text in sentences * 2]
