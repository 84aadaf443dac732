"""What people's labels say of two runs, and for how long they hold."""
