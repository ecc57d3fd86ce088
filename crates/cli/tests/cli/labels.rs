//! Dials named by their labels.
