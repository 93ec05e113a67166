"""Networks as agents: torch modules, the compiled forward pass, and checkpoints."""
