import pytest

from spanlink.errors import FileError
from spanlink.formats import read_documents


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


def test_mentions_that_are_no_span_of_words_are_left_out_aloud(tmp_path, caplog):
    (found,) = read(
        tmp_path,
        ("1", "a", "Entity=(e1[1/2])"),
        ("1.1", "_", "Entity=(e2)"),
        ("2", "b", "_"),
        ("3", "c", "Entity=(e1[2/2])"),
    )
    assert found.clusters == (((0, 1),),)
    assert "left out 2 mentions" in caplog.text


def test_a_short_row_is_named(tmp_path):
    with pytest.raises(FileError, match=r"x\.conllu:2: expected 10"):
        read(tmp_path, ("1", "a", "_"), "2 b")
