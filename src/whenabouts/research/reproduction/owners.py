"""Where the owners of each data set offer it."""

from pathlib import Path

_CHARADES = "https://prior.allenai.org/projects/charades"
_TEMPO = "https://github.com/LisaAnne/TemporalLanguageRelease"

# By a path under the data's folder, or else by its first part.
_OFFERED = {
    "activitynet_captions": "https://cs.stanford.edu/people/ranjaykrishna/densevid/",
    "activitynet_captions/videos": "http://activity-net.org/download.html",
    "charades_cd": "https://github.com/yytzsy/grounding_changing_distribution",
    "charades_cd/videos": _CHARADES,
    "charades_sta": "https://github.com/jiyanggao/TALL",
    "charades_sta/Charades_v1_test.csv": _CHARADES,
    "charades_sta/clip-b32": "CLIP ViT-B/32 vectors of the test videos, one a second, which a third party offers at"
    " https://github.com/some-1-else/video-moment-retrieval",
    "charades_sta/videos": _CHARADES,
    "coin": "https://coin-dataset.github.io",
    "crosstask": "https://github.com/DmZhukov/CrossTask",
    "didemo": "https://github.com/LisaAnne/LocalizingMoments",
    "glove.6B.300d.txt": "https://nlp.stanford.edu/projects/glove/",
    "hirest": "https://github.com/j-min/HiREST",
    "htstep": "https://github.com/facebookresearch/htstep",
    "nextgqa": "https://github.com/doc-doc/NExT-GQA",
    "queryd": "https://github.com/oncescuandreea/QuerYD_downloader",
    "tacos": "https://github.com/microsoft/VideoX, under 2D-TAN/data",
    "tacos/videos": "https://www.coli.uni-saarland.de/projects/smile/page.php?id=tacos",
    "tempo_hl": _TEMPO,
    "tempo_tl": _TEMPO,
    "videocc": "https://github.com/google-research-datasets/videoCC-data",
    "vitt": "https://github.com/google-research-datasets/Video-Timeline-Tags-ViTT",
    "youcook2": "http://youcook2.eecs.umich.edu",
    "yt_temporal": "https://github.com/RenShuhuai-Andy/TimeChat, a part of https://rowanzellers.com/merlot/",
}


def offered_at(path: Path) -> str:
    return _OFFERED.get(path.as_posix()) or _OFFERED.get(path.parts[0], "")
