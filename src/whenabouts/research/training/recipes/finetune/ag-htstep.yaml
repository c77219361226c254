# Table G.2: HT-Step, articles.
extends: finetune
labels: htstep/annotations.json
format: htstep
task: article
videos: htstep/videos
enriched: htstep/enriched.jsonl
model: {video: {frames: 144}, losses: {language: 2}}
training: {epochs: 120, warmup_epochs: 24}
