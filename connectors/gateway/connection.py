"""The connection to a gateway, and whose certificate it accepts.

A pin is turned into the certificate that it names, once, by a request that carries nothing. From then on that
certificate is the only authority, so TLS itself refuses any other server before a token is sent.
"""

import ssl
from hashlib import sha256

import httpx

from connectors.gateway.addresses import is_loopback
from schemas.errors import PodmateError


class Unreachable(PodmateError):
    """Try again later."""


def pin_of(certificate: str) -> str:
    return sha256(ssl.PEM_cert_to_DER_cert(certificate)).hexdigest()


def connect(server: str, certificate: str = "") -> httpx.Client:
    """With no `certificate`, the public authorities are trusted, with this system's and those in SSL_CERT_FILE."""
    if certificate:
        return _client(server, _only(certificate))
    if not server.startswith("https:"):
        return _client(server, True)
    context = httpx.create_ssl_context(trust_env=False)
    context.load_default_certs()
    return _client(server, context)


def pinned_certificate(server: str, pin: str) -> str:
    """As PEM, or empty if there is no pin."""
    if not pin:
        return ""
    try:
        with _client(server, False) as http, http.stream("HEAD", "/") as response:
            shown = response.extensions["network_stream"].get_extra_info("ssl_object").getpeercert(True)
    except httpx.RequestError as error:
        raise unreachable(server, error, is_pinned=True) from None
    if sha256(shown).hexdigest() != pin:
        raise PodmateError(
            f"{server} does not have the certificate that this URL pins, so nothing was sent: something else answers "
            "there, or the URL is old. Ask its operator, who can check with `podmate doctor`."
        )
    return ssl.DER_cert_to_PEM_cert(shown)


def unreachable(server: str, error: httpx.RequestError, is_pinned: bool) -> Unreachable:
    """A wrong certificate is worth trying again too: a hotel's network shows one until its guest has signed in."""
    cause = str(error) or type(error).__name__
    if "CERTIFICATE_VERIFY_FAILED" not in cause:
        return Unreachable(f"Cannot reach {server} ({cause}): check that `podmate up` runs there.")
    if is_pinned:
        return Unreachable(
            f"{server} does not have the certificate that this device pinned, so nothing was sent: if its operator "
            "has changed that, ask them for the `podmate trust` line."
        )
    return Unreachable(
        f"The certificate of {server} is not trusted ({cause}), so nothing was sent: paste the whole invite or "
        "`podmate trust` line from its operator, or name its authority in SSL_CERT_FILE."
    )


def _only(certificate: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # No other server has its key, whatever name this one goes by.
    context.check_hostname = False
    try:
        context.load_verify_locations(cadata=certificate)
    except (ssl.SSLError, TypeError):
        raise PodmateError("The pinned certificate is damaged: run the operator's `podmate trust` line.") from None
    return context


def _client(server: str, verify: ssl.SSLContext | bool) -> httpx.Client:
    try:
        return httpx.Client(
            base_url=server,
            # A stream has a keep-alive every ten seconds, and the gateway waits as long for Kafka.
            timeout=httpx.Timeout(25, connect=5),
            verify=verify,
            trust_env=not is_loopback(httpx.URL(server).host),
        )
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise PodmateError(f"Cannot use the proxy that the environment names: {error}") from None
