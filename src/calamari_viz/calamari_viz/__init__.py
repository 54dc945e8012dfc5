"""Pictures and videos of what the stack sees and plans."""
