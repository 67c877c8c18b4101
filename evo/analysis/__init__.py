"""Views of finished and running runs: results, frames, plots and reports."""
