#!/usr/bin/env bash
# The paper's pre-training on 16 machines with 8 GPUs each. Submit it from the project's folder, on storage that all share.
# A job that is stopped goes on from its last saved state when it runs again.
#SBATCH --nodes=16
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=8
#SBATCH --time=48:00:00
#SBATCH --requeue
set -euo pipefail

first_machine=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)
export first_machine

# In single quotes, so that each machine fills in its own rank.
srun bash -c 'accelerate launch --config_file examples/cluster/fsdp.yaml \
    --num_machines "$SLURM_NNODES" --num_processes $((8 * SLURM_NNODES)) --machine_rank "$SLURM_NODEID" \
    --main_process_ip "$first_machine" --main_process_port 29500 \
    -m whenabouts train pretrain --out pretrained'
