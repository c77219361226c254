"""The one training loop, and its recipes. docs/reference/training.md is the manual."""

import os

# With bf16 on a CPU, oneDNN keeps a kernel for each shape, and every batch has new ones. Its default costs gigabytes.
for _name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_name, "96")
