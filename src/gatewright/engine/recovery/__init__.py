"""Puts right what a process that died left behind. Any of it may be cut off too, and is then done again."""
