"""The multidimensional knapsack, in which every item has several weights."""
