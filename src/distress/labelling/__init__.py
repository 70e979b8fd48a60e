"""Labels for posts that have none: DEENT's cleaning, zero-shot scoring and K-means."""
