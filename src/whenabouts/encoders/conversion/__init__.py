"""Turns a model's safetensors into what OpenVINO or CTranslate2 runs, with no PyTorch."""
