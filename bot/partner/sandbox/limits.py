"""What one run may use. The worker reads these, so nothing is imported here."""

MAX_SECONDS = 5
MAX_MEMORY_BYTES = 256 * 2**20
MAX_OUTPUT = 20_000
