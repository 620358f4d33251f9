defaults: [base, _self_]
name: google-bert/bert-base-cased
