"""Measuring recognisers: metrics, cross-validation, sweeps and the papers' tables."""
