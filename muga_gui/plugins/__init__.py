"""The plug-in panel: files, their errors, and old code beside new."""
