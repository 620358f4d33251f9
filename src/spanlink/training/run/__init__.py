"""What `spanlink train` does around the modules: Trainers, stages, loggers and results."""
