"""The questions, their truth and evidence, and how replies are read and scored."""
