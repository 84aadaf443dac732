"""The command line: a module for each command. Heavy imports wait inside the commands."""
