"""What knows nothing of cards: errors, options, files, job folders, workers and compilation."""
