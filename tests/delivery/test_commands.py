"""What the operator's commands refuse before they reach a server."""

import pytest
from click.testing import CliRunner

from podmate.cli.operator.integrations import integrations
from schemas.errors import PodmateError

URL = "https://hooks.example/hush"


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["slack", "pod"], "", "nothing for it on standard input"),
        (["slack", "pod"], "http://hooks.example/hush", "must be an https address"),
        (["slack", "pod"], "hush" * 3000, "over the limit"),
        (["slack", "pod"], b"\xff hush", "not text"),
        (["slack", "pod", "--url-from", URL], "", "never the secret itself"),
        (["slack", "pod", "--url-from", "env:hush"], "", "nothing for it in that file or variable"),
        (["webhook", "pod"], URL, "signing key is missing"),
        (["webhook", "pod"], f"{URL}\nhush", "24 to 64 bytes"),
        (["github", "pod", "acme/shop"], "Bearer hush", "no spaces"),
        (["github", "pod", "acme/.."], "hush", "OWNER/NAME"),
        (["github", "pod", "acme/shop", "--api", "https://me:hush@git.example"], "hush", "no user name"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_is_named_and_never_repeated(arguments, stdin, cause):
    with pytest.raises(PodmateError, match=cause) as raised:
        CliRunner().invoke(integrations, ["add", *arguments], input=stdin, catch_exceptions=False)
    assert "hush" not in str(raised.value)
