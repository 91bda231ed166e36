"""What the team corrected and accepted, read from GitHub, git and Gardener's own cards."""
