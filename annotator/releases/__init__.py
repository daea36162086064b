"""Loading ontology releases, and moving the site from one to the next."""
