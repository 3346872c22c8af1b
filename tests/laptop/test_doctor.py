"""What `podmate doctor` finds with no server."""

import pytest

from podmate.tools.doctor.server import examine


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PODMATE_KAFKA", "no port"),
        ("PODMATE_KAFKA_TLS", "true"),
        ("PODMATE_PARTITIONS", "0"),
        ("PODMATE_LOG_FORMAT", "xml"),
        ("PODMATE_LOG_LEVEL", "loud"),
        ("PODMATE_RATE_LIMIT", "fast"),
        ("GEMINI_API_KEY", "two words"),
    ],
)
def test_a_setting_that_would_stop_a_process_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    (finding,) = examine(is_expected=False)
    assert (finding.check, finding.status) == ("settings", "problem")
    assert name in finding.detail


def test_a_data_folder_that_is_a_file_is_a_problem(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PODMATE_CACHE", str(tmp_path))
    monkeypatch.setenv("PODMATE_DATA", str(tmp_path / "file"))
    found = {finding.check: finding.status for finding in examine(is_expected=True) if finding.check != "page"}
    assert found == {"java": "note", "mvn": "note", "mongod": "note", "data": "problem", "server": "note"}
