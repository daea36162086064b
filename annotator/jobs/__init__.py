"""Background jobs: their workers and their pages."""
