"""Why a system got its score."""
