"""What concepts exist and what they are called."""
