# No L1 loss.
extends: eight-gpus
model: {enrichment: always, losses: {l1: 0}}
