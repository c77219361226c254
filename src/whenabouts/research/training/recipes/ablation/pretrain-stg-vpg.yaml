# Pre-training without articles (table B.2).
extends: pretrain
data: {crosstask: null}
