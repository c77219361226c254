# The tables of Pramanick et al., "Enrich and Detect", ICCV 2025. The figures are the paper's.
# A row is its title, its run, its test set and its figures.
shared:
  # 6 operations for each of 6.6 billion weights and about 200 tokens, with gradient checkpointing; then the Q-Formers.
  7b: &7b {gigaflops: 8500, frame_gigaflops: 520, frame_megabytes: 0.72, frozen_billions: 7.7, other_gigabytes: 8}
  small: &small {gigaflops: 15, frozen_billions: 0.14, other_gigabytes: 2.5}
  charades: &charades {samples: 12408, videos: 5338, cost: *7b}
  activitynet: &activitynet {recipe: finetune/stg-activitynet, samples: 37421, cost: *7b}
  ours: &ours {samples: 2778, cost: *small}
  features: &features {features: charades_sta/clip-b32}
  recall: &recall [R1@0.3, R1@0.5, R1@0.7, mIoU]
  ablation: &ablation [R1@0.3, R1@0.5, mIoU]
  split: &split {labels: charades_sta/charades_sta_test.txt, format: charades_sta}
  settings: [&always model.enrichment=always, &no_likelihood model.losses.likelihood=0]
  small_note: &small_note >-
    Ours is a 135M model on CLIP vectors, trained on three quarters of Charades-STA's test videos and scored on the rest.
    The paper's is a 7B model on the official split, so only the order of the rows can be compared.

runs:
  pretrain: {recipe: pretrain, samples: 136000, cost: *7b}
  pretrain-stg: {recipe: ablation/pretrain-stg, samples: 91800, cost: *7b}
  pretrain-stg-vpg: {recipe: ablation/pretrain-stg-vpg, samples: 133400, cost: *7b}
  stg-charades: {<<: *charades, recipe: finetune/stg-charades-sta, after: pretrain}
  stg-activitynet: {<<: *activitynet, after: pretrain}
  stg-tacos: {recipe: finetune/stg-tacos, after: pretrain, samples: 9790, cost: *7b}
  vpg-charades: {recipe: finetune/vpg-charades-cd, after: pretrain, samples: 4564, cost: *7b}
  vpg-activitynet: {recipe: finetune/vpg-activitynet, after: pretrain, samples: 9500, cost: *7b}
  vpg-tacos: {recipe: finetune/vpg-tacos, after: pretrain, samples: 1100, cost: *7b}
  vpg-youcook2: {recipe: finetune/vpg-youcook2, after: pretrain, samples: 1333, cost: *7b}
  ag-htstep: {recipe: finetune/ag-htstep, after: pretrain, samples: 17400, cost: *7b}

  charades-detect: {<<: *charades, recipe: ablation/detect}
  charades-offline: {<<: *charades, recipe: ablation/offline}
  charades-paraphrase: {<<: *charades, recipe: ablation/paraphrase}
  charades-uncropped: {<<: *charades, recipe: ablation/uncropped}
  charades-always: {<<: *charades, recipe: ablation/no-mil}
  charades-mil: {<<: *charades, recipe: eight-gpus}
  charades-text: {<<: *charades, recipe: ablation/times-as-text}
  charades-l1: {<<: *charades, recipe: ablation/l1-only}
  charades-giou: {<<: *charades, recipe: ablation/giou-only}

  activitynet-detect: {<<: *activitynet, settings: [model.enrichment=none]}
  activitynet-offline: {<<: *activitynet, settings: [model.enrichment=offline]}
  activitynet-always: {<<: *activitynet, settings: [model.enrichment=always]}
  activitynet-mil: {<<: *activitynet, settings: [model.enrichment=mil]}
  activitynet-text: {<<: *activitynet, settings: [model.enrichment=always, model.times=text]}
  activitynet-l1: {<<: *activitynet, settings: [model.enrichment=always, model.losses.giou=0]}
  activitynet-giou: {<<: *activitynet, settings: [model.enrichment=always, model.losses.l1=0]}

  small-detect: {<<: *ours, recipe: feature-split, settings: [model.enrichment=none]}
  small-offline: {<<: *ours, recipe: feature-split, settings: [model.enrichment=offline]}
  small-always: {<<: *ours, recipe: feature-split, settings: [model.enrichment=always]}
  small-mil: {<<: *ours, recipe: feature-split, settings: [model.enrichment=mil]}
  small-ours: {<<: *ours, recipe: feature-split, settings: [model.mil_grounds_all=true]}
  # Table 9 is of the paper's losses, so these go without our likelihood.
  small-text: {<<: *ours, recipe: feature-split, settings: [*always, *no_likelihood, model.times=text]}
  small-both: {<<: *ours, recipe: feature-split, settings: [*always, *no_likelihood]}
  small-l1: {<<: *ours, recipe: feature-split, settings: [*always, *no_likelihood, model.losses.giou=0]}
  small-giou: {<<: *ours, recipe: feature-split, settings: [*always, *no_likelihood, model.losses.l1=0]}

tests:
  charades:
    title: Charades-STA
    source: {<<: *split, videos: charades_sta/videos}
  activitynet:
    title: ActivityNet Captions
    source: &val_2 {labels: activitynet_captions/val_2.json, format: activitynet_captions, videos: activitynet_captions/videos}
  tacos:
    title: TACoS
    source: &tacos {labels: tacos/test.json, format: tacos, videos: tacos/videos}
  charades-cd:
    title: Charades-CD-OOD
    source: {labels: charades_cd/charades_test_ood.json, format: charades_cd, task: paragraph, videos: charades_cd/videos}
  activitynet-paragraphs: {title: ActivityNet paragraphs, source: {<<: *val_2, task: paragraph}}
  tacos-paragraphs: {title: TACoS paragraphs, source: {<<: *tacos, task: paragraph}}
  youcook2:
    title: YouCook2
    source: {labels: youcook2/youcookii_annotations_trainval.json, format: youcook2, videos: youcook2/videos}
  nextgqa:
    title: NExT-GQA
    source: {labels: nextgqa/test.csv, format: nextgqa, videos: nextgqa/videos}
  htstep:
    title: HT-Step, seen
    source: {labels: htstep/annotations.json, format: htstep, videos: htstep/videos}
  feature-split:
    title: Charades-STA's feature split
    source: {<<: *features, labels: charades_sta/feature-split-test.jsonl}
    prior: charades_sta/feature-split-train.jsonl
    encoder: microsoft/xclip-base-patch32

made:
  charades_sta/paraphrased.jsonl: {kind: paraphrase}
  charades_sta/enriched-uncropped.jsonl: {kind: uncropped}
  charades_sta/feature-split-train.jsonl: {kind: feature_split_train, source: *split}
  charades_sta/feature-split-test.jsonl: {kind: feature_split_test, source: *split}
  crosstask/negatives.jsonl:
    kind: negatives
    source: {labels: crosstask/crosstask_release, format: crosstask, videos: crosstask/videos}
  crosstask/enriched.jsonl:
    source: {labels: crosstask/negatives.jsonl, videos: crosstask/videos}

tables:
  "2":
    title: Single queries, zero-shot
    metrics: *recall
    rows:
      - [Pre-trained, pretrain, charades, [59.5, 39.3, 19.8, 40.2]]
      - [Pre-trained, pretrain, activitynet, [52.1, 33.1, 16.0, 35.2]]
      - [Pre-trained, pretrain, tacos, [14.5, 6.0, 2.3, 12.7]]
  "3":
    title: Single queries, fine-tuned
    metrics: *recall
    rows:
      - [Fine-tuned, stg-charades, charades, [78.2, 62.1, 35.0, 52.6]]
      - [Fine-tuned, stg-activitynet, activitynet, [67.6, 45.1, 22.7, 44.9]]
      - [Fine-tuned, stg-tacos, tacos, [46.0, 31.5, 15.8, 32.4]]
  "4":
    title: Paragraphs, fine-tuned
    metrics: *ablation
    note: For all but ActivityNet, the paper counts other videos or paragraphs than the published files hold.
    rows:
      - [Fine-tuned, vpg-charades, charades-cd, [70.7, 47.3, 45.0]]
      - [Fine-tuned, vpg-activitynet, activitynet-paragraphs, [74.1, 58.0, 53.7]]
      - [Fine-tuned, vpg-tacos, tacos-paragraphs, [46.2, 27.8, 30.7]]
      - [Fine-tuned, vpg-youcook2, youcook2, [48.1, 28.0, 31.5]]
  "5":
    title: Questions, zero-shot
    metrics: [mIoP, IoP@0.3, IoP@0.5, IoU@0.3, IoU@0.5, mIoU]
    rows:
      - [Pre-trained, pretrain, nextgqa, [34.7, 45.1, 33.5, 39.5, 19.8, 26.6]]
  "6":
    title: Articles, fine-tuned
    metrics: [mAP@0.3, mAP@0.5, mAP@0.7, "mAP@[0.3-0.7]"]
    note: The labels of the unseen split are not public.
    rows:
      - [Fine-tuned, ag-htstep, htstep, [48.9, 31.5, 18.0, 32.5]]
  "7":
    title: Enrichment and MIL, with no pre-training
    metrics: *ablation
    rows:
      - &c_detect [Detect, charades-detect, charades, [51.4, 31.5, 33.2]]
      - &c_always [Enrich and detect, charades-always, charades, [60.1, 37.0, 38.4]]
      - [With MIL, charades-mil, charades, [62.8, 38.4, 40.3]]
      - &a_detect [Detect, activitynet-detect, activitynet, [50.3, 30.1, 34.0]]
      - &a_always [Enrich and detect, activitynet-always, activitynet, [56.3, 35.5, 37.8]]
      - [With MIL, activitynet-mil, activitynet, [57.5, 36.2, 38.6]]
  "8":
    title: Offline enrichment, with no pre-training
    metrics: *ablation
    rows:
      - *c_detect
      - &c_offline [Offline enrichment, charades-offline, charades, [51.7, 31.5, 33.4]]
      - *c_always
      - *a_detect
      - [Offline enrichment, activitynet-offline, activitynet, [49.8, 29.9, 33.7]]
      - *a_always
  "9":
    title: The losses, with no pre-training
    metrics: *ablation
    rows:
      - [L1 and gIoU, charades-always, charades, [60.1, 37.0, 38.4]]
      - [L1 only, charades-l1, charades, [58.5, 36.0, 37.0]]
      - [gIoU only, charades-giou, charades, [58.9, 36.2, 37.1]]
      - [No decoder, charades-text, charades, [54.2, 33.2, 34.1]]
      - [L1 and gIoU, activitynet-always, activitynet, [56.3, 35.5, 37.8]]
      - [L1 only, activitynet-l1, activitynet, [55.8, 34.4, 37.1]]
      - [gIoU only, activitynet-giou, activitynet, [55.8, 34.7, 37.3]]
      - [No decoder, activitynet-text, activitynet, [51.0, 31.6, 35.5]]
  b.1:
    title: Other rewrites as augmentation, on Charades-STA
    metrics: *ablation
    rows:
      - *c_detect
      - [Offline paraphrase, charades-paraphrase, charades, [51.4, 31.6, 32.7]]
      - [Offline with no crop, charades-uncropped, charades, [51.7, 31.1, 31.9]]
      - *c_offline
      - *c_always
  b.2:
    title: The tasks of pre-training, zero-shot on Charades-STA
    metrics: *ablation
    rows:
      - [Single queries, pretrain-stg, charades, [55.3, 35.9, 37.0]]
      - [And paragraphs, pretrain-stg-vpg, charades, [59.0, 38.7, 39.8]]
      - [And articles, pretrain, charades, [59.5, 39.1, 39.9]]
  7-small:
    title: Table 7 at a size for a CPU
    metrics: *ablation
    note: *small_note
    rows:
      - &s_detect [Detect, small-detect, feature-split, [51.4, 31.5, 33.2]]
      - &s_always [Enrich and detect, small-always, feature-split, [60.1, 37.0, 38.4]]
      - [With MIL, small-mil, feature-split, [62.8, 38.4, 40.3]]
      - [With MIL for the words only, small-ours, feature-split, null]
      - [Default grounder, null, feature-split, null]
  8-small:
    title: Table 8 at a size for a CPU
    metrics: *ablation
    note: *small_note
    rows:
      - *s_detect
      - [Offline enrichment, small-offline, feature-split, [51.7, 31.5, 33.4]]
      - *s_always
  9-small:
    title: Table 9 at a size for a CPU
    metrics: *ablation
    note: *small_note
    rows:
      - [L1 and gIoU, small-both, feature-split, [60.1, 37.0, 38.4]]
      - [L1 only, small-l1, feature-split, [58.5, 36.0, 37.0]]
      - [gIoU only, small-giou, feature-split, [58.9, 36.2, 37.1]]
      - [No decoder, small-text, feature-split, [54.2, 33.2, 34.1]]
