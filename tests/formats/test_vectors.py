import pytest

from spanlink.errors import FileError
from spanlink.formats.vectors import read_vectors


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "v.txt").write_bytes(text.encode(encoding))
    return [(word, vector.tolist()) for word, vector in read_vectors(tmp_path / "v.txt")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_words_may_hold_spaces_and_a_header_is_skipped(tmp_path, encoding):
    found = read(tmp_path, "3 2\r\né 0.5 -1\r\n\r\n. . . 2 3 \r\n7 4 5", encoding)
    assert found == [("é", [0.5, -1]), (". . .", [2, 3]), ("7", [4, 5])]


@pytest.mark.parametrize("line", ["b 1", "b 1 x", "b 1 nan", "b 0.1 0.2 0.3", "b 0,1 0,2"])
def test_a_bad_line_is_named(tmp_path, line):
    with pytest.raises(FileError, match=r"v\.txt:2: expected a word and 2 numbers"):
        read(tmp_path, f"a 1 2\n{line}\n")
