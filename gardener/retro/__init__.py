"""The retro: corrections that a team keeps making become a check or a sharper instruction."""
