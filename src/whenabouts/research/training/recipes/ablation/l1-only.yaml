# No gIoU loss.
extends: eight-gpus
model: {enrichment: always, losses: {giou: 0}}
