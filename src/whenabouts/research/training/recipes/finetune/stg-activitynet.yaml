# Table G.2: ActivityNet Captions, single queries.
extends: finetune
labels: activitynet_captions/train.json
format: activitynet_captions
task: query
videos: activitynet_captions/videos
enriched: activitynet_captions/enriched.jsonl
model: {video: {frames: 144}, losses: {language: 1}}
training: {epochs: 30, warmup_epochs: 6}
