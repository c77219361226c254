"""What a mock server answers when it is shown the red and blue test video."""

import base64
import io
import re

import numpy as np
from PIL import Image


def colours(asked):
    pictures = (Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in asked.pictures)
    return ["red" if np.asarray(one)[0, 0, 0] > 128 else "blue" for one in pictures]


def describing(asked):
    """Describes the colour that it sees, though at first it calls blue green."""
    seen = colours(asked)
    if "yes or no" in asked.prompt:
        return "Yes." if set(seen) & set(re.findall(r"\w+", asked.prompt)) else "No."
    if "yes/no questions" in asked.prompt:
        return f"1. Is the screen {asked.prompt.split()[-3]}?\n2. Are there twelve elephants?"
    if "other steps" in asked.prompt:
        return "- a screen glows\n- the wall turns red \n- someone waves a flag.\n- a dog barks."
    if "jumps" in asked.prompt:
        return "A red screen jumps and then falls."
    colour = "plain" if not seen else "green" if seen[0] == "blue" and "seed" not in asked.body else seen[0]
    return f"Here it is:\nA <b>{colour}</b> {colour} screen glows. It is lovely."
