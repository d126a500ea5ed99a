"""`auto`: candidates, and their mixture."""
