# Table 4, row 7: weak supervision with conTEF.
extends: tempo/mllc
model: {supervision: weak}
