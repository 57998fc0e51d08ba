"""The interactive text of a page: one or more results under one variant control."""
