"""Controls and page parts that only some lessons have. The usual ones are in `dashboard.lesson`."""
