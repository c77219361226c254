# The tables of Hendricks et al., "Localizing Moments in Video with Temporal Language", EMNLP 2018.
# A row is its title, its run, its test set and the paper's figures.
shared:
  # Two streams, each with an LSTM of 1,000 and 441 pairs of a moment and a context.
  run: &run {samples: 50000, cost: {gigaflops: 5, other_gigabytes: 5}}
  features: &features {features: didemo/average_fc7.h5, flow: didemo/average_global_flow.h5, fps: 0.2}
  ranks: &ranks [R@1, R@5, mIoU]

runs:
  mcn: {<<: *run, recipe: tempo/mcn}
  mcn-tall-loss: {<<: *run, recipe: tempo/mcn-tall-loss}
  mcn-tall-similarity: {<<: *run, recipe: tempo/mcn-tall-similarity}
  mcn-mult: {<<: *run, recipe: tempo/mcn-mult}
  tall: {<<: *run, recipe: tempo/tall}
  tall-tef: {<<: *run, recipe: tempo/tall-tef}
  global: {<<: *run, recipe: tempo/global}
  before-after: {<<: *run, recipe: tempo/before-after}
  weak: {<<: *run, recipe: tempo/weak}
  weak-contef: {<<: *run, recipe: tempo/weak-contef}
  strong: {<<: *run, recipe: tempo/strong}
  mllc: {<<: *run, recipe: tempo/mllc}
  hl-mcn: {<<: *run, recipe: tempo-hl/mcn}
  hl-tall-tef: {<<: *run, recipe: tempo-hl/tall-tef}
  hl-global: {<<: *run, recipe: tempo-hl/global}
  hl-before-after: {<<: *run, recipe: tempo-hl/before-after}
  hl-mllc: {<<: *run, recipe: tempo-hl/mllc}

tests:
  didemo:
    title: DiDeMo
    source: {<<: *features, labels: didemo/test_data.json, format: didemo}
  tempo-tl:
    title: TEMPO-TL
    source: {<<: *features, labels: tempo_tl/tempoTL+didemo_test.json, format: tempo_tl}
    prior: tempo_tl/tempoTL+didemo_train.json
  tempo-hl:
    title: TEMPO-HL
    source: {<<: *features, labels: tempo_hl/tempoHL+didemo_test.json, format: tempo_hl}
    prior: tempo_hl/tempoHL+didemo_train.json

tables:
  "4":
    title: Sentences from templates, as the mean of their types
    metrics: *ranks
    section: metrics_mean_of_types
    rows:
      - [MCN, mcn, tempo-tl, [27.07, 73.36, 41.49]]
      - [TALL, tall-tef, tempo-tl, [19.80, 64.66, 33.88]]
      - [Global context, global, tempo-tl, [27.78, 74.14, 42.82]]
      - [Before and after, before-after, tempo-tl, [28.54, 74.92, 43.15]]
      - [Weak supervision, weak, tempo-tl, [26.95, 74.18, 42.55]]
      - [Weak with conTEF, weak-contef, tempo-tl, [26.79, 74.04, 42.27]]
      - [Strong supervision, strong, tempo-tl, [25.65, 73.60, 40.86]]
      - [MLLC, mllc, tempo-tl, [29.74, 76.76, 44.22]]
  "6":
    title: Sentences from people, as the mean of their types
    metrics: *ranks
    section: metrics_mean_of_types
    rows:
      - [MCN, hl-mcn, tempo-hl, [19.40, 70.88, 41.80]]
      - [TALL with TEF, hl-tall-tef, tempo-hl, [14.55, 60.69, 34.94]]
      - [Global context, hl-global, tempo-hl, [19.56, 71.23, 42.56]]
      - [Before and after, hl-before-after, tempo-hl, [20.40, 70.97, 42.82]]
      - [MLLC, hl-mllc, tempo-hl, [20.82, 71.68, 44.57]]
  "3":
    title: The base model
    metrics: *ranks
    note: Ours are on the test split. The paper's may be on the validation split, as they differ from its table 4's.
    rows:
      - [MCN, mcn, didemo, [26.63, 73.38, 41.14]]
      - [MCN with TALL's loss, mcn-tall-loss, didemo, [23.89, 76.54, 35.69]]
      - [TALL, tall, didemo, [8.04, 36.32, 22.68]]
      - [TALL with TEF, tall-tef, didemo, [23.56, 72.74, 35.58]]
      - [MCN with TALL's similarity, mcn-tall-similarity, didemo, [27.52, 79.07, 41.48]]
      - [MCN with mult, mcn-mult, didemo, [28.19, 78.97, 43.21]]
      - [Normalized mult, global, didemo, [28.37, 78.64, 43.65]]
