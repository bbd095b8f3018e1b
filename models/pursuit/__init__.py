"""Global models that start from an ellipse and add components greedily."""
