# Table G.2: TACoS, paragraphs.
extends: finetune
labels: tacos/train.json
format: tacos
task: paragraph
videos: tacos/videos
enriched: tacos/enriched.jsonl
model: {video: {frames: 144}, losses: {language: 4}}
training: {epochs: 120, warmup_epochs: 24}
