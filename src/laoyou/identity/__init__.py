"""Who is speaking: faces, tickets and keys."""
