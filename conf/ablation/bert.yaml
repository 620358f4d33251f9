# @package _global_
# Table 4, "w/o Replacing SpanBERT": BERT in place of the recipe's encoder.
encoder: {name: google-bert/bert-base-cased}
label: ${model.name} on BERT
