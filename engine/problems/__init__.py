"""Problems. Every module here is imported, and so registered, when one is first asked for."""
