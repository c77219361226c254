# MCN: table 3, row 1, and table 4, row 2.
extends: tempo/global
model: {similarity: distance, video_hidden: 500, width: 100}
