"""A draw as a question for the user, with answers that can be typed or clicked in a picture."""
