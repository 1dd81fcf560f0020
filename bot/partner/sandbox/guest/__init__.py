"""The code inside the sandbox. Its Python is componentize-py's, and the host never imports it."""
