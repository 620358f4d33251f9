name: ontogum
recipe: cpu
