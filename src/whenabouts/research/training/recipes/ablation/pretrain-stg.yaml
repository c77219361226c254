# Pre-training on single queries only (table B.2).
extends: ablation/pretrain-stg-vpg
data: {hirest_steps: null, coin: null, vitt: null, yt_temporal: null}
