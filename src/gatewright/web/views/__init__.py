"""The data of each view of the page. They pass over any kind of event that they do not know."""
