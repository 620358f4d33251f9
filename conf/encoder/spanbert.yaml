defaults: [base, _self_]
name: SpanBERT/spanbert-base-cased
lower_case: false # it has no tokenizer config, and would be lower-cased silently
