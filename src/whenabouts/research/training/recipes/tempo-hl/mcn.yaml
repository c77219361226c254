# Table 6: tempo/mcn on TEMPO-HL.
extends: tempo/mcn
labels: tempo_hl/tempoHL+didemo_train.json
format: tempo_hl
validation: {labels: tempo_hl/tempoHL+didemo_val.json, format: tempo_hl}
