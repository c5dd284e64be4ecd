"""The stages that apply operators: they keep the books, so that operators need not."""
