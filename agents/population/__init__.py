"""Many plausible players: a crowd to learn from, and strangers to be judged by."""
