defaults: [base, _self_]
name: sentence-transformers/all-MiniLM-L12-v2
