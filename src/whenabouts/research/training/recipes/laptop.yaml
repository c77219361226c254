# Adapts a small video language model to your labels, on a CPU.
model:
  language_model: HuggingFaceTB/SmolVLM2-256M-Video-Instruct
  prompt: "<|im_start|>User:<fake_token_around_image><global-img>{video}<fake_token_around_image>{instruction}<end_of_utterance>\nAssistant:"
  lora_rank: 8
  merge_lora: true
  video: {front_end: connector, frames: 2, sampled_from: starting_span, side: 256, tokens_per_frame: 16, cache: true}
  decoder: {kind: spans, width: 64, heads: 4, curve: true, starting_span: true}
  proposals: default
  score: default
  extends_query: true
  mil_margin: 0.1
  presence_first: true
  windows: {seconds: 64, candidates: 3, enrich: best}
  losses: {language: 1, presence: 0.5, l1: 1, giou: 1, likelihood: 0.5}
foreign_queries: 0.1
validation_queries: 100
validation_videos: 3
training:
  epochs: 8
  warmup_epochs: 0.5
  max_steps: 200
  batch: 16
  micro_batch: 16
  group: 4
  rate: {start: 1e-5, peak: 4e-4, end: 1e-6, factors: {decoder: 3}}
  validations: 1
  min_gain: 1
