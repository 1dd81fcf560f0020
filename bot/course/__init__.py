"""Setting up a course, and students' choices about taking part."""
