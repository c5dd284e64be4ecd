"""The inner steps of an event. They put into words and pictures what the operator noted."""
