"""MiniWoB++ as a test of the tools. No model takes part."""
