"""Tells this machine from others."""

import ipaddress
import socket

_VIRTUAL = "docker", "br-", "veth", "virbr", "vmnet", "vbox", "utun", "tun"  # networks that a phone is not on


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def reachable_names(host: str) -> list[str]:
    """What goes in a link to a server that listens there. A phone seldom knows a computer by its name."""
    if host not in ("0.0.0.0", "::"):
        return [f"[{host}]" if ":" in host else host]
    import psutil

    family, states = socket.AF_INET6 if ":" in host else socket.AF_INET, psutil.net_if_stats()
    interfaces = sorted(psutil.net_if_addrs().items(), key=lambda pair: pair[0].lower().startswith(_VIRTUAL))
    addresses = [
        ipaddress.ip_address(one.address)
        for name, own in interfaces
        for one in own
        if one.family == family and name in states and states[name].isup
    ]
    usable = [one for one in addresses if not (one.is_loopback or one.is_link_local)]
    return [f"[{one}]" if one.version == 6 else str(one) for one in usable] or [socket.gethostname()]
