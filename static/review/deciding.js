// The page on which names are decided.
