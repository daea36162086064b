"""The pages on which a lead corrects a text or takes that back, and on which unplaced work finds a place."""
