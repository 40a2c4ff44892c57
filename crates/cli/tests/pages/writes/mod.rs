//! The request guard.
