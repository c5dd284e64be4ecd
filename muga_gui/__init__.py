"""The MuGA desktop application."""
