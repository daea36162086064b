"""The Explore page: its box, its result, and the parts that follow the page."""
