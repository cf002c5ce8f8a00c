# From the tokens of a pair to its counts and scores.
