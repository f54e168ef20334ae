"""The one client for the operator's OpenAI-compatible endpoint."""
