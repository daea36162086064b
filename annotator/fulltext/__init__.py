"""Words and phrases in a text, and the tokens by which the full-text index finds them. No Django."""
