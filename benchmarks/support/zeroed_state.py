"""The checkpoint in $CHECKPOINT with a decoder that is not told h_int, to show what the language model adds."""

import os
from dataclasses import replace
from pathlib import Path

from whenabouts.research.models.opening import open_checkpoint


def state_zeroed(model):
    """Until the end of a `with`, if it is used in one."""
    return model.network.decoder.register_forward_pre_hook(lambda _, given: replace(given[0], state=0 * given[0].state))


class ZeroedState:
    def __init__(self, encoder) -> None:
        model = open_checkpoint(Path(os.environ["CHECKPOINT"]), encoder)
        state_zeroed(model)
        self._grounder = model.grounder()

    def ground(self, video, request):
        return self._grounder.ground(video, request)
