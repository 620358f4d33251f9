# @package _global_
# Eq. 2, 8 and 9 as printed: no offset, no score for distance, and no product of the two vectors.
model: {network: {alignment_offset: false, distance_prior: false, product_term: false}}
label: ${model.name} with the printed scores
