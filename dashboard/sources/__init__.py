"""Where a lesson's data come from: each source has its settings, its Data tab, and what it hands to `run`."""
