"""What algorithms draw over the landscape. Every module here is imported when first needed."""
