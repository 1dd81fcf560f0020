"""Private tips to a student whose words may have left a teammate out."""
