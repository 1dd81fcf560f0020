"""The study of Domingo et al.: replies to the same points of real dialogues, measured and rated blind."""
