"""Where the words of a text stand in a corrected one. Nothing here knows the database."""
