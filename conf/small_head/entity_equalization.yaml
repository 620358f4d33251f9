defaults: [c2f]
