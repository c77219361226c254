# Table 6: tempo/before-after on TEMPO-HL.
extends: tempo/before-after
labels: tempo_hl/tempoHL+didemo_train.json
format: tempo_hl
validation: {labels: tempo_hl/tempoHL+didemo_val.json, format: tempo_hl}
