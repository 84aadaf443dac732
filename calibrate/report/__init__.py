"""What people read: the terminal output, figures, the HTML report and CI summaries."""
