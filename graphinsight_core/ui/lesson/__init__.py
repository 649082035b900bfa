"""The lesson. Each step is HTML, which the page and the one file show with the same script."""
