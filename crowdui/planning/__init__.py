"""What a budget buys, and what an accuracy costs."""
