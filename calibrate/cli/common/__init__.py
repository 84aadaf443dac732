"""What several commands share: flags, reading rows, calling the user's function, and printing."""
