# Table 3, row 5.
extends: tempo/mcn
model: {similarity: tall}
