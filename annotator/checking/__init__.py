"""The checked tier: the shown run's suggestions, with the team's term decisions applied."""
