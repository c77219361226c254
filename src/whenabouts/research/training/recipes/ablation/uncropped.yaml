# As offline, with a captioner that saw the whole video (appendix B).
extends: eight-gpus
model: {enrichment: offline}
enriched: charades_sta/enriched-uncropped.jsonl
