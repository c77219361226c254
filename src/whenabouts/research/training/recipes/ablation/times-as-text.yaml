# No decoder: the times are written in digits.
extends: eight-gpus
model: {enrichment: always, times: text}
