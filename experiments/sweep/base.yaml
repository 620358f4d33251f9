# @package _global_
# All tables share one folder, so a run that two of them need is trained once.
run_dir: runs/paper-${data.name}
hydra:
  sweep:
    dir: ${run_dir}
    subdir: ${hydra.runtime.choices.row}/${hydra.runtime.choices.ablation}/seed-${seed}-fold-${oc.select:data.fold,0}
