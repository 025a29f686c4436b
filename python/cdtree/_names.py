"""A class that pickles of version 0.1.0 name."""


class Categories:
    """Nothing reads it: the model file in such a pickle has the same names."""
