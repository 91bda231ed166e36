"""Running approved commands in isolation, and judging what a check did there."""
