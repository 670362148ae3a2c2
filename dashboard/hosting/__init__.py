"""Sharing one server among a class: its memory, its time and its workers."""
