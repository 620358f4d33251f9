"""Raw text to clusters and resolved text. Importing it loads no torch."""
