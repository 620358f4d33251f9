# @package _global_
# Table 4, "w/o Updating alignment score": no Eq. 9.
model: {network: {rescoring: false}}
label: ${model.name} without rescoring
