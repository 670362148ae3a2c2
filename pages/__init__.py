"""One module for each lesson, numbered in course order."""
