# What other scorers do differently, on top of the shared kernels.
