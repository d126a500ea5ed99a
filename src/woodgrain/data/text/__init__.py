"""Text: its words, their n-grams, and the few columns that a model gets from them."""
