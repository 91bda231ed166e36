"""A run's plan: the steps that the model proposes, checked one by one and offered as one review."""
