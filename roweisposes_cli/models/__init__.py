"""The ways from a pose subspace to a score for each action."""
