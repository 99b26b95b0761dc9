"""Clips and their skeletons, generated clips, and the data that can be downloaded."""
