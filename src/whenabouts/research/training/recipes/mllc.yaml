# MLLC on your own labels, on a CPU: it learns before, after and then from the similarity curves.
model:
  kind: mllc
  segments: {count: 12, seconds: null}
  text: {word_width: 32, lstm_width: 64, forget_bias: 3}
  width: 16
  dropout: 0
  initial_range: null
  margin: 0.5
  inter_video: 0.05
  negatives: 8
  graded: true
  curves: true
  appearance: false
training:
  steps: 500
  epochs: 1
  warmup_epochs: 0.05
  batch: 32
  micro_batch: 32
  rate: {start: 1e-4, peak: 1e-2, end: 1e-5}
  validations: 3
  precision: fp32
validation_queries: 400
