"""A decoder that is not told h_int, to show what the language model adds."""

from dataclasses import replace


def state_zeroed(model):
    """Until the end of a `with`, if it is used in one."""
    return model.network.decoder.register_forward_pre_hook(lambda _, given: replace(given[0], state=0 * given[0].state))
