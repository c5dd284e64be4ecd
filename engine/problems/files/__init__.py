"""What the readers of problem files share: text, tables, numbers, and telling kinds apart."""
