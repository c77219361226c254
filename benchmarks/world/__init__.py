"""A generated world to train in: videos of shapes that move, with vague and detailed sentences about them."""
