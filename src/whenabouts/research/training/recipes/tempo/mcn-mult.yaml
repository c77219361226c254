# Table 3, row 6.
extends: tempo/mcn
model: {similarity: mult}
