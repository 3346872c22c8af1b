"""What is kept of a screen's text, whoever read it."""

import random

import pytest

from schemas.codec import decode, encode
from schemas.domain.screens import Observation
from streams.vision.privacy import editor, page
from streams.vision.reading import NOTHING, PRIVATE
from streams.vision.sensitive import private_labels, secret_text


@pytest.mark.parametrize(
    "address",
    [
        "mail.google.com/mail/u/0",
        "outlook.office.com",
        "example.org/roundcube/",
        "app.slack.com/client/T1/C1",
        "web.whatsapp.com",
        "docs.google.com/document/d/1",
        "secure.chase.com",
        "online.examplebank.co.uk",
        "my.1password.com",
        "vault.example.com",
        "github.com/login",
        "github.com/acme/shop/settings/secrets/actions",
    ],
)
def test_mail_chat_banking_and_passwords_are_private_by_their_address(address):
    assert page("Plans for Friday", address) == PRIVATE


@pytest.mark.parametrize(
    "title",
    ["Inbox (3) - Acme", "general | Acme | Slack", "Account summary", "My vault \u2013 Keys", "Sign in to Acme"],
)
def test_they_are_private_by_their_title_on_any_site(title):
    assert page(title, "example.com") == PRIVATE


@pytest.mark.parametrize(
    "labels",
    [
        ["Compose", "Inbox (12)", "Drafts"],
        ["Threads", "Channels", "Direct messages"],
        ["Available balance", "Statements", "Transfers"],
        ["All items", "Logins", "Secure notes"],
    ],
)
def test_an_unknown_application_is_private_by_three_of_its_labels(labels):
    assert private_labels(["Home", *labels])
    assert not private_labels(["Home", *labels[:2], labels[0]])


@pytest.mark.parametrize(
    ("title", "host"),
    [
        ("Gmail API quickstart", "developers.google.com"),
        ("Sending messages | Slack", "api.slack.com"),
        ("Sending email with Flask", "stackoverflow.com"),
        ("OAuth2 with Password (and hashing)", "fastapi.tiangolo.com"),
        ("Node.js 22.1 release", "nodejs.org"),
        ("非同期処理", "example.jp"),
    ],
)
def test_reading_about_such_things_is_research(title, host):
    assert page(title, host).observation == Observation("research", topic=title, source=host)


@pytest.mark.parametrize(
    "path",
    [
        ".env",
        "app/.env.production",
        "deploy/secrets.yaml",
        "~/.ssh/config",
        r"C:\Users\sam\.aws\credentials",
        "id_ed25519",
        "server.pem",
        "prod.tfvars",
        ".npmrc",
        "service-account.json",
    ],
)
def test_a_secret_file_leaves_no_text(path):
    assert editor(path, "DATABASE_URL", "typing", unsaved=True) == PRIVATE


@pytest.mark.parametrize("path", ["password_reset.py", "src/env.ts", "environment.yml", "keys.go", "app/[id]/page.tsx"])
def test_code_that_handles_secrets_is_not_one(path):
    assert editor(path).observation.file == path


def test_a_secret_is_known_by_its_text_in_a_file_of_any_name():
    assert secret_text("-----BEGIN OPENSSH PRIVATE KEY-----")
    assert secret_text("3 export STRIPE_API_KEY=madeupmadeup")
    assert not secret_text('API_KEY = os.environ["API_KEY"]')


def test_an_address_leaves_only_its_domain():
    seen = page("Rooms", "https://sam:pw@WWW.Example.com:8443/acme/plans?token=abc#top").observation
    assert seen == Observation("research", topic="Rooms", source="example.com")


def test_without_a_title_the_topic_is_the_plain_words_of_the_path():
    seen = page(None, "example.com/docs/en/rate-limits/9f8e7d6c5b4a39281706f5e4/index.html?user=sam").observation
    assert seen.topic == "rate limits"


@pytest.mark.parametrize(
    "word",
    [
        "https://example.com/a",
        "example.com/acme/plans",
        "sam@example.com",
        "192.0.2.7",
        "/home/sam/notes",
        "token=abc",
        "password is hunter22",
        "ghp_madeupmadeup",
        "4111 1111 1111 1111",
        "123e4567-e89b-12d3-a456-426614174000",
        "\u202e\x00",
    ],
)
def test_a_topic_keeps_nothing_that_identifies(word):
    assert page(f"Webhooks {word} retries", "example.com").observation.topic == "Webhooks retries"


@pytest.mark.parametrize(
    "address", ["localhost:3000/admin", "192.0.2.7", "wiki.corp/x", "file:///tmp/a.html", "netflix.com", "http://[x"]
)
def test_local_pages_and_leisure_are_not_research(address):
    assert page("Plans", address) == NOTHING


@pytest.mark.parametrize("path", ["/home/sam/shop/cart.py", r"C:\Users\sam\shop\cart.py", "~/shop/cart.py"])
def test_a_path_loses_the_home_folder(path):
    assert editor(path).observation.file == "shop/cart.py"


def test_any_text_gives_an_observation_that_the_gateway_accepts():
    chance = random.Random(1)
    pieces = [*"/\\:.@ \n\x00\x7f\ud800é語🤝", "://", "a", "cart.py", "example.com", "word " * 30, "x" * 90, "xn--"]
    for _ in range(1500):
        one, two, three = ("".join(chance.choices(pieces, k=chance.randrange(9))) for _ in range(3))
        for seen, _ in (page(one, two), page(one, "example.com/" + two), editor(one, two, three)):
            assert decode(encode(seen), Observation) == seen
