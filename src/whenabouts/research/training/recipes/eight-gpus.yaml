# Charades-STA with no pre-training, for one machine with eight GPUs.
# Table 7's 40.3 is within its reach, and not table 3's 52.6, which needs `pretrain`.
extends: finetune/stg-charades-sta
start_from: null
model: {video: {cache: true}}
training: {micro_batch: 4}
