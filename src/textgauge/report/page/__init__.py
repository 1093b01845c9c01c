"""The report as one HTML file: its templates, styles and scripts."""
