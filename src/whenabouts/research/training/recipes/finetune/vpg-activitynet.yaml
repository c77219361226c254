# Table G.2: ActivityNet Captions, paragraphs.
extends: finetune
labels: activitynet_captions/train.json
format: activitynet_captions
task: paragraph
videos: activitynet_captions/videos
enriched: activitynet_captions/enriched.jsonl
model: {video: {frames: 144}, losses: {language: 3}}
training: {epochs: 30, warmup_epochs: 6}
