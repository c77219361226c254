# Table 3, row 7, and table 4, row 4: the whole video as the context.
extends: tempo/weak
model: {contexts: global}
