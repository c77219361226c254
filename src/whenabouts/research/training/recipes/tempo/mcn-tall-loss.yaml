# Table 3, row 2.
extends: tempo/mcn
model: {loss: tall}
