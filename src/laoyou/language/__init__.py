"""Chinese and English text: scripts, sentences, terms and times."""
