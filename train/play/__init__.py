"""Training a network for the whole hand: by look-ahead, and for those who ask, by imitation and PPO first."""
