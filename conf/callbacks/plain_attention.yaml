# Faster training in bfloat16 on a CPU, for more memory. It does nothing elsewhere.
plain_attention:
  _target_: spanlink.training.PlainAttention
