import gzip
from pathlib import Path

import pytest

from spanlink.errors import FileError
from spanlink.files import numbered_lines, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_text_is_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    (tmp_path / "f").write_bytes(f"\ufeffZoë’s old{line_end * 2}map".encode(encoding))
    assert list(numbered_lines(tmp_path / "f")) == [(1, "Zoë’s old"), (2, ""), (3, "map")]
    assert read_text(tmp_path / "f") == f"Zoë’s old{line_end * 2}map"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("He’s in – £5", "cp1252"),
        ("She ran the “CAFÉ”.", "cp1252"),
        ("Příliš žluťoučký kůň", "cp1250"),
        ("Zoë’s café", "mac_roman"),
        ("彼女は家に帰った。", "shift_jis"),
        ("Она ушла домой.", "cp1251"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_no_encoding_is_guessed(text, encoding, line_end):
    Path("f").write_bytes((content := f"Title{line_end}{text}").encode(encoding))
    with pytest.raises(FileError, match=r"f:2: not valid UTF-8 .*--encoding"):
        read_text(Path("f"))
    assert read_text(Path("f"), encoding) == content


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-32"])
def test_wide_encodings_without_a_known_mark_need_their_name(encoding):
    Path("f").write_bytes("Zoe left".encode(encoding))
    with pytest.raises(FileError, match=r"f:1: .*--encoding"):
        read_text(Path("f"))
    assert read_text(Path("f"), encoding) == "Zoe left"


def test_a_byte_order_mark_beats_the_named_encoding():
    Path("f").write_text("Zoë", "utf-8-sig")
    assert read_text(Path("f"), "cp1252") == "Zoë"


def test_a_gzipped_file_is_read_and_one_cut_short_is_named():
    Path("f.gz").write_bytes(packed := gzip.compress("Zoë".encode()))
    assert read_text(Path("f.gz")) == "Zoë"
    Path("f.gz").write_bytes(packed[:-9])
    with pytest.raises(FileError, match=r"f\.gz: cannot be read"):
        read_text(Path("f.gz"))
