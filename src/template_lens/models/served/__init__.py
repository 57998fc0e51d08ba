"""Models behind an OpenAI-compatible server. They only write."""
