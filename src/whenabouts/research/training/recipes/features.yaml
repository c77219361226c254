# For precomputed frame vectors: a small Q-Former, a small language model, and the similarity curve.
model:
  language_model: HuggingFaceTB/SmolLM2-135M-Instruct
  prompt: "<|im_start|>user\n{video}{instruction}<|im_end|>\n<|im_start|>assistant\n"
  lora_rank: 8
  video:
    encoder: track
    frames: 16
    image_qformer: null
    video_qformer: {queries: 2, layers: 1, width: 64, heads: 4}
    window: 8
    stride: 8
    positions: true
  decoder: {kind: spans, width: 64, heads: 4, cells: 32, curve: true, starting_span: true}
  presence_first: true
  windows: {seconds: 128, candidates: 3}
  losses: {language: 1, presence: 0.5, l1: 1, giou: 1, likelihood: 0.5}
foreign_queries: 0.05
validation_queries: 300
training:
  epochs: 4
  warmup_epochs: 0.25
  batch: 16
  micro_batch: 16
  rate: {start: 1e-5, peak: 2e-4, end: 1e-6, factors: {decoder: 5}}
  validations: 4
