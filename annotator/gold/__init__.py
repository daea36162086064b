"""From votes to gold: the rule, and the curators who settle what it leaves open."""
