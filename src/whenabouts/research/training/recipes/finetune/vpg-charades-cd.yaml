# Table G.2: Charades-CD, paragraphs.
extends: finetune
labels: charades_cd/charades_train.json
format: charades_cd
task: paragraph
videos: charades_cd/videos
enriched: charades_cd/enriched.jsonl
model: {video: {frames: 96}, losses: {language: 2}}
training: {epochs: 120, warmup_epochs: 24}
