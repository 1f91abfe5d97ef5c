"""Compiled loops: arrays in, arrays out. They know no SQL, and release the GIL."""
