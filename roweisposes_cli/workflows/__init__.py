"""Whole jobs from files to files: each stage, `run`, summaries and the papers' tables."""
