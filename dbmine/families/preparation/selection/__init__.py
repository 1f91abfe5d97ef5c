"""The criterion and the searches of select_features."""
