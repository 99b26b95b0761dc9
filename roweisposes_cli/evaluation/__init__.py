"""Measuring recognisers: metrics, cross-validation and comparison."""
