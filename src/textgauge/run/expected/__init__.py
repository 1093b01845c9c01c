"""The search for the settings behind a published number."""
