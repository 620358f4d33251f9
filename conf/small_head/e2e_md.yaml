defaults: [e2e]
