"""A multipopulation to experiment on, whose operations explain themselves step by step."""
