# Enrich and detect, always with the enriched query.
extends: eight-gpus
model: {enrichment: always}
