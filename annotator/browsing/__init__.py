"""Reading and finding things: the home page, documents, search, own annotations and the guideline."""
