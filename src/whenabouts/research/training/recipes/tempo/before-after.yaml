# Table 4, row 5: the segments before and after as the context.
extends: tempo/weak
model: {contexts: before_after}
