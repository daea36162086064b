"""A lead's view of a campaign: what needs them, the team's pace, and each member's work beside the rest."""
