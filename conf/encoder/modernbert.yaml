defaults: [base, _self_]
name: answerdotai/ModernBERT-base
