"""Kills Gatewright over and over, goes on as a person would, and checks the promise from outside."""
