"""Graphs: the type, and every way to get one."""
