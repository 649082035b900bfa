"""Language models: one protocol, an embedded engine and a server client."""
