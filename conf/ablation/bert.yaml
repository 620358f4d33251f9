# @package _global_
# Table 4, "w/o Replacing SpanBERT": BERT in place of the recipe's encoder.
defining_overrides: ['encoder.name=\${bert}']
label: ${model.name} on BERT
