"""Sharing one server among a class: its memory, and its time."""
