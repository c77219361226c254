"""The text on screen: slides, signs, captions and screen recordings."""
