"""How soon the dashboard shows a very long sprint."""
