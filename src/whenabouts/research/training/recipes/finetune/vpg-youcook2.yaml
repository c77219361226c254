# Table G.2: YouCook2, paragraphs.
extends: finetune
labels: youcook2/youcookii_annotations_trainval.json
format: youcook2
task: paragraph
videos: youcook2/videos
enriched: youcook2/enriched.jsonl
model: {video: {frames: 144}, losses: {language: 1}}
training: {epochs: 120, warmup_epochs: 24}
