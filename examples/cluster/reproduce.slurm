#!/usr/bin/env bash
# A paper's table on 4 machines with 8 GPUs each. Its arguments go to `whenabouts reproduce`.
# Submit it on storage that all share. A job that is stopped goes on when it runs again.
# Fine-tuning's batch of 32 cannot be shared among more. Pre-training alone can: sbatch --nodes=16 ... edvtg 2
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
#SBATCH --time=48:00:00
#SBATCH --requeue
set -euo pipefail

first_machine=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)
srun torchrun --nnodes "$SLURM_NNODES" --nproc-per-node 8 \
    --rdzv-backend c10d --rdzv-id "$SLURM_JOB_ID" --rdzv-endpoint "$first_machine:29500" \
    -m whenabouts reproduce "$@"
