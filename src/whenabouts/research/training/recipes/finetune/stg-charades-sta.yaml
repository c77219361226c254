# Table G.2: Charades-STA, single queries.
extends: finetune
labels: charades_sta/charades_sta_train.txt
format: charades_sta
task: query
videos: charades_sta/videos
enriched: charades_sta/enriched.jsonl
model: {video: {frames: 96}, losses: {language: 2}}
training: {epochs: 120, warmup_epochs: 24}
