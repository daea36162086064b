"""What is known of a document or a passage beside its text: storing it, editing it, and filtering by it."""
