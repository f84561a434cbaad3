"""The browser gate. `visitor`, `server` and `looking` run beside the application, in its sandbox."""
