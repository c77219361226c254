# The paper's model and optimiser, for any labels.
# The defaults of every setting are the paper's, so this names little but the pretrained parts.
model:
  language_model: meta-llama/Llama-2-7b-chat-hf
  prompt: "<s>[INST] <Video>{video}</Video>{instruction} [/INST]"
  video:
    encoder: Salesforce/blip2-flan-t5-xxl  # the one that Video-LLaMA is built on
    video_llama: DAMO-NLP-SG/Video-LLaMA-2-7B-Finetuned/VL_LLaMA_2_7B_Finetuned.pth
  losses: {language: 2, l1: 1, giou: 1}
held_out: 0.05
compare_with_default: false
training: {micro_batch: 1, gradient_checkpointing: true, workers: 4}
