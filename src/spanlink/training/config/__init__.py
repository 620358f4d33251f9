"""A run's config: composing it, checking it and naming the run. It needs no torch."""
