"""A course's settings: declared once, for the forms and for the file."""
