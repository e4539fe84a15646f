"""From values to verdicts, on a display or a notebook."""
