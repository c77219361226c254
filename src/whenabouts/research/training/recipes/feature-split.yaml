# `features` on a split of Charades-STA that `reproduce edvtg 7-small` makes.
extends: features
root: data
labels: charades_sta/feature-split-train.jsonl
features: charades_sta/clip-b32
encoder: microsoft/xclip-base-patch32
foreign_queries: 0
held_out: 0
model: {prompt: "{video}{instruction}\n"}  # a chat format would be a sixth of the work
training: {epochs: 3, group: 4, validations: 1}
