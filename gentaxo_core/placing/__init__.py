"""The extraction step: where a named concept belongs."""
