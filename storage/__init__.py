"""Tables, migrations, encryption, and queries by subject."""
