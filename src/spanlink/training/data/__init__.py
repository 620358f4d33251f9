"""The DataModule, its sources of examples, and their augmentations."""
