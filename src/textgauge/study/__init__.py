"""Human evaluation: designing a study, keeping its ratings, and what they say."""
