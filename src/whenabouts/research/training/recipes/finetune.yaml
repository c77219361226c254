# What the rows of table G.2 share. Set start_from to the pre-trained checkpoint.
extends: 7b
start_from: pretrained
root: data
training: {batch: 32, epochs: 120, warmup_epochs: 24, rate: {start: 1e-5, peak: 3e-5, end: 1e-5}}
