# Many texts against many: matrices, the oracle and search.
