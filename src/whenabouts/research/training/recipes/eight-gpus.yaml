# Charades-STA with no pre-training, for one machine with eight GPUs.
extends: finetune/stg-charades-sta
start_from: null
model: {video: {cache: true}}
training: {micro_batch: 4}
