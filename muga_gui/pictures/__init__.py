"""Pictures of a population on its problem. Every `Picture` in a module here is offered."""
