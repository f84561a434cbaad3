"""The dashboard, and the report and the widgets, which share its page."""
