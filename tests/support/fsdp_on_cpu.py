"""The command line, with FSDP switched on although accelerate offers it only for GPUs. Launch it with torchrun."""

import runpy

import torch
from accelerate import Accelerator, DistributedType, FullyShardedDataParallelPlugin, PartialState
from torch.distributed.fsdp import FSDPModule

from whenabouts.research.models.edvtg.decoder import RegressionDecoder
from whenabouts.research.models.edvtg.objective import Objective


def with_fsdp(accelerator, real=Accelerator.__init__, **options):
    real(accelerator, **options)
    plugin = FullyShardedDataParallelPlugin(
        fsdp_version=2,
        auto_wrap_policy="transformer_based_wrap",
        transformer_cls_names_to_wrap=["LlamaDecoderLayer"],
        cpu_ram_efficient_loading=False,
    )
    if accelerator.mixed_precision != "no":
        plugin.set_mixed_precision(accelerator.mixed_precision)
    accelerator.state.fsdp_plugin = plugin
    accelerator.state.distributed_type = PartialState().distributed_type = DistributedType.FSDP


def checked_grounding(objective, batch, *rest, real=Objective._grounding):
    assert isinstance(objective, FSDPModule) and batch.truth.dtype == torch.float32
    return real(objective, batch, *rest)


def checked_decoding(decoder, given, real=RegressionDecoder.forward):
    assert {one.dtype for one in (given.state, *decoder.parameters())} == {torch.float32}
    return real(decoder, given)


if __name__ == "__main__":
    Accelerator.__init__, Objective._grounding, RegressionDecoder.forward = (
        with_fsdp,
        checked_grounding,
        checked_decoding,
    )
    runpy.run_module("whenabouts", run_name="__main__")
