"""Active-learning annotation for facial action coding."""
