"""Rule files, and the agent that follows them."""
