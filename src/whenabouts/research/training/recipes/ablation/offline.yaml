# Enriched queries as augmentation, and a model that only detects.
extends: eight-gpus
model: {enrichment: offline}
