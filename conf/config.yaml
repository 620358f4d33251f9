defaults:
  - _self_
  - data: sample
  - stages: paper
  - model: mba # a model may add a stage
  - optional small_head@model: null # a recipe may shrink the model
  - optional tuned@model: null # a recipe's own settings for one model,
  - optional tuned@stages: null # and for one encoder
  - encoder: minilm
  - trainer: default
  - optimizer: adamw
  - scheduler: linear
  - callbacks: default
  - logger: wandb
  - experiment: null # if none is given, `model.recipe` names one
  - optional printed: null # a system's published settings, for ablation=as_printed
  - ablation: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

bert: google-bert/bert-base-cased # the encoder of ablation=bert, and of the tables' rows on BERT
defining_overrides: [] # what makes a row or an ablation what its label says. These beat yours
for_task: null # which models the recipe suits: clusters or pronouns. null: any
seed: 0
init_from: null # a trained model to start from. It keeps its own `encoder` and `model.network`
top_layers: null # train only so many of the last layers of that model's encoder. null: all that it trained
weights_from: null # a trained model that lends its weights to the `encoder` and `model.network` given here
teacher: null # a trained model, or a list of them, that labels a stage's `unlabelled` text
mix: {} # more corpora in the scheme of `data`, such as {ontogum: {weight: 0.5}}. All dev splits choose the epoch
link_bias: null # added to each link's score against the dummy's. A list: dev picks one after training
singleton_bias: null # added to an unlinked span's mention score, which keeps it if above 0. Or a list
merge_bias: null # added to the merger's scores in its first round. Or a list
linker_share: null # of those scores, from 0 to 1, that is the linker's own. Or a list
calibrate: null # fit the scores of mentions on dev, after training. null: if those of init_from were
english_rules: null # decoding follows turns, quoted speakers and bracketed acronyms. null: as init_from
label: null # the system's name in reports. null: the model's
allow_seen: false # score even documents that init_from, weights_from or a teacher trained on
zero_shot: null # another corpus, such as gap, on whose test split the model is scored as well
run_dir: null # null: runs/MODEL-DATA-TIME. A folder that holds this same run resumes it
cache_dir: null # for frozen features. null: the user's cache folder
checkpoint_seconds: 300 # between checkpoints within an epoch
checkpointing: false # the backward pass runs the encoder again, which takes far less memory
batching: null # encode a piece's segments in one padded batch. null: on all but a CPU
record: null # a JSON file to write with the scores, config, commit, hardware and wall time

data:
  half: null # 0 or 1: train on every other document, so that the rest can teach a merger

model: # of every clustering system
  reads: [] # heads that learn beside the links: any of tags, trees, mentions, genders and empty
  reading:
    hidden_size: 256 # of the layer that the heads share
    pointer_size: 64 # of the vectors that pair a word with its parent, or with a mention's last word
    dropout: 0.1
    informs_linker: true # add what that layer knows to the word vectors that the linker reads
    losses: {tags: 0.15, trees: 0.15, mentions: 0.5, genders: 0.5, empty: 0.5} # a stage's own beat these

pruning: # take attention heads and feed-forward neurons out of the pretrained encoder
  by: null # a model on the same encoder. Those that its links depend on most are kept
  heads: 1.0 # the share to keep
  neurons: 1.0

merger: # a network that merges entities. It learns after the stages
  corpora: [] # whose training splits teach it, such as [ontogum, litbank, novels]. []: keep init_from's, if any
  predicted_by: [] # the first of these models that has not trained on a text predicts it, or else this one
  borrowed_from: null # a model whose merger and speaker head to take, in place of learning them
  speakers: false # then teach a head, on the same texts, who says each quotation
  book_words: 32000 # read from the start of each of the novels
  hidden_size: 128
  passes: 2 # each adds the questions that the merger so far raises, and trains anew on all
  epochs: 6
  lr: 3.0e-3
  weight_decay: 0.5

scoring:
  singletons: true # whether one-mention entities count, in key and response alike
  match: exact # when a response's mention is a key's: exact, partial or head
  gap_rule: nested # when a mention stands for GAP's A or B: nested, alias, overlap or exact

hydra: # runs make their own folders
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: runs/sweep-${now:%Y%m%d-%H%M%S}
    subdir: . # each job's folder is then named by its overrides
