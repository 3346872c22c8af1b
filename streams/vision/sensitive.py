"""What counts as private: mail, chat, money, passwords, sign-in pages and secret files.

Using such a thing is private, and reading about it is not: "Inbox - Gmail" is, "Gmail API quickstart" is not.
"""

import re
from collections.abc import Iterable


def _any_of(words: str) -> str:
    return "(?:" + "|".join(word.replace("_", r"\s?") for word in words.split()) + ")"


_MANUAL_HOST = re.compile(_any_of("docs? developers? dev api learn man wiki devcenter engineering") + r"\.")
_OFFICE_HOST = re.compile(r"(docs|drive|meet|calendar|contacts|keep|photos|voice|pay|wallet)\.google\.")
_PRIVATE_LABEL = re.compile(
    _any_of(
        r"\w*mail\d* mailbox inbox owa outlook \w*chat messages messenger dm teams \w*bank\w* banc[ao]\w* banque\w* "
        r"\w*creditunion wallet payroll billing vault\w* passwords? accounts? myaccount login signin sso auth "
        "slack discord whatsapp telegram skype zoom mattermost proton tuta tutanota icloud "
        "1password bitwarden lastpass dashlane keepersecurity nordpass okta "
        "paypal venmo revolut monzo n26 wise chase wellsfargo citi capitalone americanexpress hsbc barclays natwest "
        "santander halifax nationwide ing sparkasse bnpparibas rbc schwab fidelity vanguard robinhood coinbase binance"
    )
)
_PRIVATE_HOST = re.compile(
    r"(^|\.)(dashboard\.stripe\.com|app\.element\.io|app\.hey\.com|wx\.qq\.com|claude\.ai|chatgpt\.com)$"
)
_PRIVATE_PATH = re.compile(
    r"/(#/?)?"
    + _any_of(
        "mail webmail owa roundcube inbox messages messaging direct chat dm banking onlinebanking vault passwords "
        "login signin sign-in sign_in logon reset-password password_reset billing settings accounts?"
    )
    + r"([/?#]|$)|/.*/settings/(secrets|tokens|keys)",
    re.IGNORECASE,
)

_PRIVATE_APP = _any_of(
    r"(\w+\s)?(web)?mail gmail (microsoft_)?outlook (mozilla_)?thunderbird evolution geary kmail (neo)?mutt "
    r"roundcube(_webmail)? slack discord (microsoft_)?teams whatsapp telegram(_web|_desktop)? signal messenger "
    r"messages mattermost zulip skype hexchat weechat irssi pidgin (\w+\s)?chat 1password bitwarden(_web_vault)? "
    r"lastpass dashlane keepass\w* keychain_access passwords(_and_keys)? (\w+\s)?password_manager (my_)?vaults? "
    r"(\w+\s){0,2}bank (online|internet|mobile)_banking paypal gnucash"
)
_PRIVATE_VIEW = _any_of(
    r"inbox posteingang sent_(mail|items) drafts new_message direct_messages? accounts?_(summary|overview|balances?) "
    r"(my|your)_accounts? (sign|log)_in(\sto\s.*)? login"
)
_PRIVATE_PART = re.compile(rf"\W*(\(\d+\)\s*)?({_PRIVATE_APP}|{_PRIVATE_VIEW})(\s*\([^)]*\))?\W*", re.IGNORECASE)
_TITLE_PARTS = re.compile(r"\s[-:]+\s|\s?[|·•\u2013\u2014]\s?")

# Each kind of application, by the labels that its makers all use.
_LABELS = [
    re.compile(rf"\W*({_any_of(words)})(\W|\d|$).{{0,12}}", re.IGNORECASE)
    for words in (
        "inbox compose drafts sent spam junk starred trash reply_all unread",
        "direct_messages channels threads huddles mentions chats (type|write|send)_a_message new_chat",
        r"(available|current|account)_balance balance iban sort_code routing_number (recent_)?transactions "
        r"statements transfers? payees savings checking current_account pay_bills",
        "master_password all_items (my_)?vaults? logins secure_notes password_generator identities copy_password",
    )
]
_LABELS_NEEDED = 3

_SECRET_FILE = re.compile(
    r"\.?env(rc)?([.-].*)?"
    r"|.*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx?|gpg|asc|age|ovpn|tfvars|tfstate|secrets?)(\.(json|bak|backup))?"
    r"|id_(rsa|dsa|ecdsa|ed25519).*|authorized_keys|shadow|kubeconfig|wp-config\.php|\.dev\.vars"
    r"|[._]?(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|my\.cnf|s3cfg|vault-token|authinfo)"
    r"|(.*[._-])?(secrets?|credentials?|creds|passwords?|passwd|api[_-]?keys?|private[_-]?key|service[_-]?account"
    r"|recovery[_-]codes)([._-].*)?",
    re.IGNORECASE,
)
# `password_reset.py` handles secrets and holds none, but a module named just `secrets.py` often does.
_SOURCE_FILE = re.compile(
    r"(?!(\.env.*|secrets?|credentials?|wp-config)\.\w+$).*\.(py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|c|h|cpp|php|swift|html|css|vue)",
    re.IGNORECASE,
)
_SECRET_FOLDER = re.compile(r"(^|/)\.(ssh|aws|gnupg|kube|docker|password-store)/|(^|/)\.?secrets/", re.IGNORECASE)
_SECRET_TEXT = re.compile(
    r"BEGIN\s?[A-Z ]*PRIVATE\s?KEY"
    r"|^\W*(\d+\s*)?(export\s)?[A-Z0-9_]*(SECRET|PASSW[O0]RD|T[O0]KEN|API_KEY)[A-Z0-9_]*=[\w/+-]{8}"
)


def is_manual(host: str) -> bool:
    """A vendor's documentation, even if the vendor sells mail or banking."""
    return bool(_MANUAL_HOST.match(host)) and not _OFFICE_HOST.match(host)


def private_address(host: str, path: str = "") -> bool:
    if is_manual(host):
        return False
    if _OFFICE_HOST.match(host) or _PRIVATE_HOST.search(host) or _PRIVATE_PATH.match(path):
        return True
    return any(_PRIVATE_LABEL.fullmatch(label) for label in re.split(r"[.-]", host))


def private_title(title: str) -> bool:
    """Whether one whole part of a window's or a page's title names a private application or view."""
    return any(_PRIVATE_PART.fullmatch(part.strip()) for part in _TITLE_PARTS.split(title))


def private_labels(labels: Iterable[str]) -> bool:
    """Whether these short texts are the buttons and folders of a private application that we know by no name."""
    texts = list(labels)
    found = ({match[1].lower() for text in texts if (match := kind.fullmatch(text))} for kind in _LABELS)
    return any(len(names) >= _LABELS_NEEDED for names in found)


def secret_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    if _SOURCE_FILE.fullmatch(name):
        return False
    return bool(_SECRET_FOLDER.search(path) or _SECRET_FILE.fullmatch(name))


def secret_text(line: str) -> bool:
    return bool(_SECRET_TEXT.search(line))
