# TALL: table 3, row 3.
extends: tempo/before-after
model: {endpoints: none, similarity: tall, loss: tall, width: 100}
