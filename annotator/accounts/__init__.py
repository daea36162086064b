"""People: signing in, invitations, and the members of a corpus."""
