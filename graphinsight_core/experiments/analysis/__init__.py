"""Statistics over a run's table of trials. Importing these modules imports pandas and SciPy."""
