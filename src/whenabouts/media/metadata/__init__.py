"""When a video was recorded, and by which camera. docs/time.md has the rules."""
