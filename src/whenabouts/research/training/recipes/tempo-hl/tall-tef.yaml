# Table 6: tempo/tall-tef on TEMPO-HL.
extends: tempo/tall-tef
labels: tempo_hl/tempoHL+didemo_train.json
format: tempo_hl
validation: {labels: tempo_hl/tempoHL+didemo_val.json, format: tempo_hl}
