"""A pause that only the server knows of: one from another device, or one that this machine could not note."""

from connectors.gateway.client import Client, Paused


def is_paused_there(client: Client) -> bool:
    status = client.status()
    return any(one.member == status.member and one.why == "paused" for one in status.unseen)


def refuse_while_paused(client: Client) -> None:
    """For a sender that was refused. Asking shares nothing, where trying again would send the work or the screen."""
    if is_paused_there(client):
        raise Paused("You have paused sharing: `podmate resume` starts it again.")
