# As offline, with paraphrases from a model that saw no video (appendix B).
extends: eight-gpus
model: {enrichment: offline}
enriched: charades_sta/paraphrased.jsonl
