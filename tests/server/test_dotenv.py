import re
from pathlib import Path

import pytest

from podmate.server.dotenv import ALREADY_READ, read
from schemas.errors import PodmateError
from tests.support.commands import podmate

CLEAN = "# ours\nPODMATE_DATA=var/new data\nGEMINI_API_KEY=a#b$c\nOTHER=it's\nPODMATE_KAFKA=\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").replace("/", "\\").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("utf-16"),
        b"export PODMATE_DATA = \"var\\new data\" # here\n\tGEMINI_API_KEY='a#b$c'  \nPODMATE_KAFKA= # none",
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, saved):
    (tmp_path / ".env").write_bytes(saved)
    assert read(tmp_path / ".env") == {
        "PODMATE_DATA": str(tmp_path / "var/new data"),
        "GEMINI_API_KEY": "a#b$c",
        "PODMATE_KAFKA": "",
    }


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("PODMATE_KAKFA=x", "PODMATE_KAKFA: did you mean PODMATE_KAFKA"),
        ("podmate_data=x", "did you mean PODMATE_DATA"),
        ("PODMAT_MONGO=x", "did you mean PODMATE_MONGO"),
        ('GEMINI_API_KEY="secret', "Line 2 .* close any quote"),
        ("PODMATE_DATA: x", "write it as PODMATE_DATA=value"),
    ],
)
def test_a_mistake_is_named_and_its_value_is_not(tmp_path, line, said):
    (tmp_path / ".env").write_text(f"A=1\n{line}")
    with pytest.raises(PodmateError, match=said) as raised:
        read(tmp_path / ".env")
    assert "secret" not in str(raised.value)


def test_only_server_commands_read_it_and_the_environment_comes_first(origin):
    alice = origin.found().clone("alice").write(".env", "PODMATE_KAFKA=not an address\nGEMINI_APIKEY=x\nPODMATE_DATA=x")
    said = podmate("export", "pod", cwd=alice.root, code=2).stderr
    assert "did you mean GEMINI_API_KEY" in said
    assert "From .env: PODMATE_KAFKA.\n" in said
    assert "not a Kafka address" in said
    assert podmate("check", cwd=alice.root).stderr == ""


def test_no_setting_is_named_outside_their_one_table():
    root = Path(__file__).parents[2]
    files = [
        file for name in ("connectors", "streams", "projections", "podmate") for file in root.glob(f"{name}/**/*.py")
    ]
    named = {name for file in files for name in re.findall(r'"(PODMATE_\w*[A-Z])"', file.read_text("utf-8"))}
    # These pass from one of our processes to its child.
    assert named == {ALREADY_READ, "PODMATE_TITLE", "PODMATE_BODY"}
