"""The methods that explain a fitted tree."""


class ExplainingMixin:
    """Part of every estimator."""
