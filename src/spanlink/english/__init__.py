"""Names, agreement, and the grammar of a rewrite."""
