"""The lead's pages for giving documents to members, and for the languages that members read."""
