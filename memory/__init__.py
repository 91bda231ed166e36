"""Knows: repositories, their issues, proofs and rulings."""
