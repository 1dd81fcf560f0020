"""The systems and analyses of Ubani, Nielsen and Li, "Detecting Exclusive Language During Pair Programming"."""
