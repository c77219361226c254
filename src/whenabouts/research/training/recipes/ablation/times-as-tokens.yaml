# No decoder: the times are two of a hundred new tokens.
extends: eight-gpus
model: {enrichment: always, times: tokens}
