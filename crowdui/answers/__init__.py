"""Read answers from plain tables and from each platform's export."""
