"""How far experts agree with each other, and how far a run agrees with them."""
