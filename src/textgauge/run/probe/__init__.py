"""The probe for damage that a metric overlooks."""
