"""A sample course, played through the real pipeline. Its students are invented."""
