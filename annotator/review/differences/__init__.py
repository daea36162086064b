"""What a curator is shown both sides of: two reviewers who differ, and a rule that contradicts gold."""
