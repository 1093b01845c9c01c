"""A study's database: one SQLite file that holds the study, its raters and every rating."""
