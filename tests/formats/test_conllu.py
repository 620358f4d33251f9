from dataclasses import replace
from pathlib import Path

import pytest

from spanlink.errors import FileError
from spanlink.formats import read_documents, write_documents
from spanlink.text.prose import read_prose
from spanlink.treebank import Mention, Node


def read(tmp_path, *lines):
    def expand(line):
        return line if isinstance(line, str) else "\t".join([*line[:2], *"_" * 7, line[2]])

    (tmp_path / "x.conllu").write_text("\n".join(map(expand, lines)))
    return read_documents(tmp_path / "x.conllu")


def test_entities_speakers_and_rows_that_are_no_words(tmp_path):
    first, second = read(
        tmp_path,
        *("# newdoc id = GUM_vlog_a", "# speaker = Ann"),
        ("1-2", "I'm", "_"),
        ("1", "I", "Entity=(1-person-new)|SpaceAfter=No"),
        ("2", "'m", "_"),
        ("2.1", "gone", "_"),
        "",
        ("1", "My", "Entity=(2-object(1-person-giv)"),
        ("2", "hat", "Entity=2)"),
        *("", "# newdoc id = b", ("1", "Hi", "_")),
    )
    assert first.words == ("I", "'m", "My", "hat")
    assert first.clusters == (((0, 1), (2, 3)), ((2, 4),))
    assert (first.speakers, first.genre) == (("Ann", "Ann", "", ""), "vlog")
    assert (second.id, second.words) == ("b", ("Hi",))


def test_zeros_gaps_and_heads_are_read_as_declared(tmp_path):
    (found,) = read(
        tmp_path,
        "# global.Entity = eid-other-head",
        ("1", "a", "Entity=(e1[1/2]-x-2)"),
        ("1.1", "_", "Entity=(e2)"),
        ("2", "b", "_"),
        ("3", "c", "Entity=(e1[2/2]-x-2)"),
    )
    assert found.clusters == (((0, 1),),)
    assert found.marked_entities == [
        [Mention((Node(0), Node(2)), Node(2))],
        [Mention((Node(1, 1),))],
    ]
    assert found.with_clusters(found.clusters).marked_entities is None


SOURCE = """# newdoc id = NAME
# global.Entity = eid-head-etype
# sent_id = s1
1-2	Theold	_	_	_	_	_	_	_	_
1	The	the	DET	_	_	3	det	_	Entity=(e9-3-place|Z=1
2	old	old	ADJ	_	_	3	amod	_	_
2.1	_	_	_	_	_	_	_	3:dep	Entity=(e8-1)
3	mill	mill	NOUN	_	_	4	nsubj	_	A=1|Entity=e9)
4	shut	shut	VERB	_	_	0	root	_	_
5	itself	itself	PRON	_	_	4	obj	_	A=1|Z=1

"""


@pytest.mark.parametrize("name", ["in.conllu", "in.key"])
def test_predictions_change_a_files_entities_alone(name):
    Path(name).write_text(source := SOURCE.replace("NAME", "a") + SOURCE.replace("NAME", "b"))
    write_documents(documents := read_documents(name), "same.conllu")
    assert Path("same.conllu").read_text() == source

    write_documents([d.with_clusters([[(1, 3), (4, 5)]]) for d in documents], "out.conllu")
    rows = [line.rpartition("\t") for line in Path("out.conllu").read_text().split("\n")]
    assert [row[0] for row in rows] == [line.rpartition("\t")[0] for line in source.split("\n")]
    # "mill" is the third node of "old mill", since the empty one counts.
    expected = "_ Z=1 Entity=(d1e0-3 _ A=1|Entity=d1e0) _ A=1|Entity=(d1e0-1)|Z=1"
    assert (
        " ".join(row[2] for row in rows if row[0]) == f"{expected} {expected.replace('d1', 'd2')}"
    )


def test_a_document_whose_words_changed_is_written_anew():
    Path("in.conllu").write_text(SOURCE)
    changed = [replace(*read_documents("in.conllu"), words=tuple("abcde"))]
    write_documents(changed, "out.conllu")
    assert read_documents("out.conllu") == changed


def test_a_short_row_is_named(tmp_path):
    with pytest.raises(FileError, match=r"x\.conllu:2: expected 10"):
        read(tmp_path, ("1", "a", "_"), "2 b")


def test_attributes_that_name_entities_go_with_them():
    references = "Bridge=e8<e9|SplitAnte=e8<e9,e7<e9"
    Path("in.conllu").write_text(SOURCE.replace("A=1|Z=1", references))
    write_documents(documents := read_documents("in.conllu"), "same.conllu")
    assert references in Path("same.conllu").read_text()
    write_documents([documents[0].with_clusters([[(0, 1), (4, 5)]])], "out.conllu")
    assert "e9" not in Path("out.conllu").read_text()


def test_a_later_document_keeps_its_entities_under_the_first_ones_declaration():
    later = SOURCE.replace("NAME", "b").replace("# global.Entity = eid-head-etype\n", "")
    Path("in.conllu").write_text(SOURCE + later)
    write_documents(read_documents("in.conllu")[1:], "out.conllu")
    assert Path("out.conllu").read_text() == SOURCE.replace("NAME", "b")


def test_raw_text_keeps_its_spacing_and_gets_no_slash_in_a_sentence_id():
    write_documents([read_prose("my texts/a.txt", "Lena's map, lost.")], "out.conllu")
    written = Path("out.conllu").read_text()
    assert "# sent_id = my_texts_a.txt-1\n# text = Lena's map, lost.\n" in written
    assert written.count("SpaceAfter=No") == 3


@pytest.mark.parametrize(("fields", "is_said"), [("eid-etype-other", True), ("eid-head", False)])
def test_matching_by_heads_says_where_a_key_without_any_gets_them(spanlink, fields, is_said):
    Path("key.conllu").write_text(SOURCE.replace("eid-head-etype", fields))
    errors = spanlink("score", "key.conllu", "key.conllu", "--match", "head").err
    assert ("taken from its tree; the official CorefUD scorer" in errors) == is_said
