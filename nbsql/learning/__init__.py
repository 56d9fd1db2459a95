"""The stages put together: fitting, learning without labels, revising and cross-validating."""
