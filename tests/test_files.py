import pytest

from spanlink.errors import FileError
from spanlink.files import read_text, replacing


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    (tmp_path / "f").write_bytes(f"Zoë’s{line_end * 2}map".encode(encoding))
    assert read_text(tmp_path / "f") == "Zoë’s\n\nmap"


def test_damaged_utf8_is_reported_with_its_line(tmp_path):
    (tmp_path / "f").write_bytes("Zoë\n".encode() + b"\xe9\n")
    with pytest.raises(FileError, match="f:2: not valid utf-8"):
        read_text(tmp_path / "f")


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "f"
    path.write_text("old")

    def fill_the_disk():
        with replacing(path) as temporary:
            temporary.write_text("ne")
            raise OSError(28, "No space left on device")

    with pytest.raises(FileError, match="No space left"):
        fill_the_disk()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("f", "old")]
