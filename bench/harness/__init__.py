"""Runs darwinlab beside its peers, and rewrites docs/performance.md."""
