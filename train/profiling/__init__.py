"""Learning how one player bids and plays."""
