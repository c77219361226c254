# The paper's parts at small sizes, with no similarity curve. `world.build` adds the paths.
model:
  lora_rank: 32
  video:
    frames: 32
    image_qformer: {queries: 1, layers: 1, width: 64, heads: 4}
    video_qformer: {queries: 2, layers: 1, width: 64, heads: 4}
    window: 4
    stride: 4
    positions: true
    cache: true
  decoder: {width: 64, heads: 4, frame_tokens: true, pointer: true, cells: 32}
  presence_first: true
  losses: {language: 6, l1: 1, giou: 1, presence: 2}
validation_queries: 100
compare_with_default: false
training:
  epochs: 0.8
  warmup_epochs: 0.02
  batch: 16
  micro_batch: 10
  rate: {start: 1e-4, peak: 1e-3, end: 1e-5, factors: {front_end: 1.5, to_language: 0.15, lora: 0.6, new_: 3}}
  validations: 2
  precision: fp32
