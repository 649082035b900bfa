"""SQLite, exports, imports and the shipped recordings. All the SQL is here."""
