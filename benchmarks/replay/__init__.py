"""Measures `gatewright check` on a project's real commits: does it pass honest work, and never a red tree?"""
