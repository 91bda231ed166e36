"""Getting from a check to a verdict: the cards that it takes, and what is done with its proof afterwards."""
