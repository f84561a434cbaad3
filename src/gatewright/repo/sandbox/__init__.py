"""The bubblewrap sandbox for agents and gates."""
