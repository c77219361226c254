# Table 4, row 8: strong supervision without conTEF.
extends: tempo/mllc
model: {endpoints: tef}
