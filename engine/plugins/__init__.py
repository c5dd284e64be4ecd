"""Problems and operators that users write in plain Python."""
