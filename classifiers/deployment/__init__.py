"""A compact model as C99 for a microcontroller, with an Arduino example and test vectors."""
