"""Makes examples/sample.mp4 from four pictures that ship with scikit-image. examples/README.md has the credits."""

from pathlib import Path

import av
from PIL import Image, ImageOps
from skimage import data

SHOTS = ("cat", "coffee", "astronaut", "cat", "rocket")  # the cat twice, so that "before" and "after" matter
SHOT_SECONDS, RATE, SIZE = 4, 24, (480, 360)
ZOOM = 0.08  # of each side, over one shot


def main(target: Path) -> None:
    with av.open(target, "w") as container:
        stream = container.add_stream("libx264", RATE, options={"crf": "27"})
        stream.width, stream.height = width, height = SIZE
        for name in SHOTS:
            picture = ImageOps.fit(Image.fromarray(getattr(data, name)()), SIZE, centering=(0.5, 0))
            for number in range(SHOT_SECONDS * RATE):
                inset = ZOOM * number / (SHOT_SECONDS * RATE)
                box = inset * width, 0, (1 - inset) * width, (1 - 2 * inset) * height
                container.mux(stream.encode(av.VideoFrame.from_image(picture.resize(SIZE, box=box))))
        container.mux(stream.encode())


if __name__ == "__main__":
    main(Path(__file__).parents[1] / "examples" / "sample.mp4")
