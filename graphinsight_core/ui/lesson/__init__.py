"""The Lesson page's steps."""
