"""From raw text to a Document: words, sentences, markup, turns, quotations and language."""
