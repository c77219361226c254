# TALL with TEF: table 3, row 4, and table 4, row 3.
extends: tempo/tall
model: {endpoints: tef}
