"""What the end-to-end tests share. None of it uses hrrscrub's code."""
