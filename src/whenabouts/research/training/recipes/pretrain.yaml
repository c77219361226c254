# The paper's pre-training: eight data sets and three tasks.
extends: 7b
root: data
held_out: 0.01
validation_queries: 200
training: {batch: 256, epochs: 40, warmup_epochs: 8, rate: {start: 1e-5, peak: 5e-5, end: 1e-6}}
data:
  didemo:
    labels: didemo/train_data.json
    format: didemo
    task: query
    videos: didemo/videos
    enriched: didemo/enriched.jsonl
  queryd:
    labels: queryd/raw_captions_combined_filtered.pkl
    format: queryd
    task: query
    videos: queryd/videos
    enriched: queryd/enriched.jsonl
  videocc:
    labels: videocc/video_cc_public.csv
    format: videocc
    task: query
    videos: videocc/videos
    enriched: videocc/enriched.jsonl
  hirest_moments:
    labels: hirest/all_data_train.json
    format: hirest
    task: query
    videos: hirest/videos
    enriched: hirest/enriched.jsonl
  hirest_steps:
    labels: hirest/all_data_train.json
    format: hirest
    task: paragraph
    videos: hirest/videos
    enriched: hirest/enriched-steps.jsonl
  coin:
    labels: coin/COIN.json
    format: coin
    task: paragraph
    videos: coin/videos
    enriched: coin/enriched.jsonl
  vitt:
    labels: vitt/ViTT-annotations.json
    format: vitt
    task: paragraph
    videos: vitt/videos
    enriched: vitt/enriched.jsonl
  yt_temporal:
    labels: yt_temporal/transcripts
    format: yt_temporal
    task: paragraph
    videos: yt_temporal/videos
    enriched: yt_temporal/enriched.jsonl
    transcript: false  # its queries are the transcript, which would give their times away
  crosstask:
    labels: crosstask/enriched.jsonl  # by `label --kind negatives` and then `label`, so it has the added steps too
    task: article
    videos: crosstask/videos
