{} # for systems with nothing to learn
