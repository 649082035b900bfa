"""The command line's commands. Each module has `configure(parser)` and `run(arguments)`."""
