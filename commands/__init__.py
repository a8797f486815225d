"""The commands of cli.py: options and printing only."""
