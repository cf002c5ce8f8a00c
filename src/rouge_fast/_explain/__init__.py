"""What `Scorer.explain` returns, and how it is displayed."""
