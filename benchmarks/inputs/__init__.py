"""What large and hostile input costs."""
