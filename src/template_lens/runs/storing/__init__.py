"""The run folder: its records, its reader and its one writer."""
