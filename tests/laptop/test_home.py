import pytest

from connectors.files.home import write_private


def test_a_file_is_replaced_whole_and_is_its_owners_alone(tmp_path):
    path = tmp_path / "new" / "link.json"
    for data in (b"the first token", b"second"):
        write_private(path, data)
    assert [(file, file.read_bytes()) for file in path.parent.iterdir()] == [(path, b"second")]
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_a_write_that_fails_leaves_no_draft(tmp_path):
    (path := tmp_path / "link.json").mkdir()
    with pytest.raises(IsADirectoryError):
        write_private(path, b"a token")
    assert list(tmp_path.iterdir()) == [path]
