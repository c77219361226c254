"""Frame and text models, and the runtimes that run them."""

import os

# These libraries send usage reports by default, OpenVINO on import. This package is always imported before them.
os.environ.update(OPENVINO_TELEMETRY_OPTOUT="1", ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

DEFAULT_ENCODER = "google/siglip2-base-patch16-224"
