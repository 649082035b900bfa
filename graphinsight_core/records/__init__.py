"""A run as plain data: what evaluation makes, the store keeps and analysis reads."""
