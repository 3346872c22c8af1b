"""Errors that a person is meant to read."""


class PodmateError(Exception):
    """One sentence naming the cause and, where there is one, the fix. Commands print it and exit with 2."""


class Undecodable(PodmateError):
    """Bytes that are not the expected record. The message names the field and never quotes the payload."""
