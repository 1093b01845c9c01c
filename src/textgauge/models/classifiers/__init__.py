"""Text classifiers behind one interface, `base.Classifier`."""
