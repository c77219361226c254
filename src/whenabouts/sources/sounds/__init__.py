"""What is heard: barks, cries, applause and some 500 other kinds of sound."""
