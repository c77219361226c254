# MLLC on DiDeMo and TEMPO-TL: table 4, row 9. It follows the authors' code.
model:
  kind: mllc
  text: {glove: glove.6B.300d.txt}
  second_stream: flow
root: data
labels: tempo_tl/tempoTL+didemo_train.json
format: tempo_tl
task: query
features: didemo/average_fc7.h5
flow: didemo/average_global_flow.h5
fps: 0.2
validation:
  labels: tempo_tl/tempoTL+didemo_val.json
  format: tempo_tl
  features: didemo/average_fc7.h5
  flow: didemo/average_global_flow.h5
  fps: 0.2
compare_with_default: false
training:
  optimiser: sgd
  steps: 45000
  warmup_epochs: 0
  batch: 120
  micro_batch: 120
  rate: {peak: 0.05, drops: 2, factors: {lstm: 10, .bias: 2, lstm.bias: 0.5}}
  weight_decay: 0
  clip_norm: 10
  precision: fp32
