"""Tables and statistics from trials. All but `curves` import pandas, which is slow."""
