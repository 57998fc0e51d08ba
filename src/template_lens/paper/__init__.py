"""The paper's claims, each with its experiment and its verdict."""
