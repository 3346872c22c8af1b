"""`podmate demo`: a scripted story, played by real clones and sidecars against the real pipeline."""
