# Detect only: no enrichment.
extends: eight-gpus
model: {enrichment: none}
