"""The names of the small copies that cameras record beside their videos."""

import re

_WITH_OWN_SUFFIX = (".LRV", ".lrv", ".LRF", ".lrf")  # GoPro's and DJI's
_GOPRO = re.compile(r"^(G)[HX](?=\d{6}$)", re.IGNORECASE)  # GX010001.MP4 has GL010001.LRV
# These have a video's usual extension. The group is what a video's name shares with its proxy's.
_INSTA360, _NEXTBASE = r"(\d{8}_\d{6}_)\d\d(_\d+)\.(?:mp4|insv)", r"(\d{6}_\d{6}_\d+_)([FRB])"
_PAIRS = [
    (re.compile(video, re.IGNORECASE), re.compile(proxy, re.IGNORECASE))
    for video, proxy in [
        (rf"(?:PRO_)?VID_{_INSTA360}", rf"(?:PRO_)?LRV_{_INSTA360}"),
        (rf"{_NEXTBASE}H\.mp4", rf"{_NEXTBASE}L\.mp4"),
    ]
]


def proxy_names(stem: str) -> list[str]:
    """Those that a folder search never takes for videos."""
    stems = dict.fromkeys([stem, *(_GOPRO.sub(rf"\1{letter}", stem) for letter in "Ll")])
    return [one + suffix for one in stems for suffix in _WITH_OWN_SUFFIX]


def proxies_among(names: list[str]) -> set[str]:
    """The files of one folder that look like videos, but are the small copies of others there."""
    proxies = set()
    for video, proxy in _PAIRS:
        if named := {name: found.groups() for name in names if (found := proxy.fullmatch(name))}:
            originals = {found.groups() for name in names if (found := video.fullmatch(name))}
            proxies |= {name for name, key in named.items() if key in originals}
    return proxies
