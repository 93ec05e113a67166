"""Training a network for the whole hand: imitation, then PPO, then look-ahead. One file for each."""
