"""Vision language models off the shelf: in this process, or on a server that the user names."""

import re

DEFAULT_VLM = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
DEFAULT_CONCURRENCY = 4

SERVED_NAME = re.compile(r"(?:(?P<model>\S+?)@)?(?P<url>https?://\S+)", re.IGNORECASE)
SMOL_TYPES = ("smolvlm", "idefics3")
QWEN_TYPES = ("qwen2_vl", "qwen2_5_vl", "qwen3_vl", "qwen3_vl_moe")

TEMPERATURE = 0.7
YES_OR_NO = "{question} Answer yes or no."


def time_label(seconds: float) -> str:
    """What stands before a frame. It is the form that Qwen3-VL was trained with."""
    return f"<{seconds:.1f} seconds>"
