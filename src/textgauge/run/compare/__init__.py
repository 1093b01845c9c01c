"""Is the difference between two systems real?"""
