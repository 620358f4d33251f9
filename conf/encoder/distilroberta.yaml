defaults: [base, _self_]
name: distilbert/distilroberta-base
