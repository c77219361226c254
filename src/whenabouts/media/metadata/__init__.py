"""When a video was recorded, and by which camera. docs/reference/time.md has the rules."""
