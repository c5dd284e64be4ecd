"""The code that all readers of problem files share: text, tables, numbers and kinds of file."""
