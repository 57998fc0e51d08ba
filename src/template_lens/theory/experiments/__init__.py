"""The experiments on the theory's claims."""
