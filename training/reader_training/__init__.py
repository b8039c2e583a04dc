"""Trains citewell's reader. See the README beside this package."""
