"""The roles of a generation, and the stages that apply an operator in each."""
