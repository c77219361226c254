# Table 4, row 6: weak supervision.
extends: tempo/mllc
model: {supervision: weak, endpoints: tef}
